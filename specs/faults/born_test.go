//go:build linux && native

package faults_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/specs/sandbox"
)

func TestMain(m *testing.M) {
	sandbox.Enter()
	os.Exit(m.Run())
}

var _ = Describe("An account that was made while the clock was fast", func() {
	It("stays signed in when that time comes, and its successor still inherits nothing", func(ctx context.Context) {
		server := newWorld().server
		Expect(server.Start()).To(Succeed())
		write("/etc/halofy/agent.yaml", "server: "+server.URL+"\nenroll_token: "+must(server.Ctl("devices", "token")))
		DeferCleanup(sandbox.HideInstalled)
		account := must(sandbox.AddAccount("alice"))
		agent := func(args ...string) string {
			result := must(account.Run(sandbox.Command{Args: append([]string{programs.Path("halofy-agent")}, args...)}))
			return result.Stdout + result.Stderr
		}
		DeferCleanup(func() { Expect(account.Remove()).To(Succeed()) })

		setClock(-time.Hour, "halofy-agent") // so the dates of its files are an hour ahead
		serving, stop := context.WithCancel(ctx)
		service := sandbox.Root().Cmd(serving, programs.Path("halofy-agent"), "service", "run")
		Expect(service.Start()).To(Succeed())
		defer func() { stop(); _ = service.Wait() }()
		Eventually(agent).WithArguments("doctor").Should(ContainSubstring("enrollment.done"))
		agent("login", "--claim", must(server.Claim(alice, "acme/eng")), "--consent", "all")
		Expect(agent("status")).To(ContainSubstring(alice))

		setClock(0, "halofy-agent")
		Expect(os.Chtimes("/etc/passwd", time.Time{}, time.Now())).To(Succeed()) // which has the service look again
		Expect(agent("status")).To(ContainSubstring(alice))
		socket := must(filepath.Glob("/run/halofy/*"))[0]
		Expect(os.Rename(socket, socket+".away")).To(Succeed())
		Expect(agent("status")).To(And(ContainSubstring("not running"), ContainSubstring(alice)))
		Expect(os.Rename(socket+".away", socket)).To(Succeed())

		Expect(account.Remove()).To(Succeed())
		account = must(sandbox.AddAccount("alice"))
		Expect(agent("status")).To(MatchRegexp(`Signed in +no`))
	})
})
