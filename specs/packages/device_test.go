//go:build native

package packages_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"

	"halofy-agent/specs/sandbox"
)

// device is a Debian system with the packages waiting in /mnt.
type device struct{ *sandbox.Guest }

// newDevice boots one that lasts as long as the calling spec or container.
func newDevice() device {
	GinkgoHelper()
	guest, err := sandbox.NewGuest("systemd")
	Expect(err).NotTo(HaveOccurred())
	d := device{guest}
	DeferCleanup(os.RemoveAll, d.Root)
	succeed(shell(dist, "cp *.deb *.rpm "+d.path("/mnt")))
	DeferCleanup(d.CutPower)
	Expect(d.Boot(context.Background())).To(Succeed())
	return d
}

func (d device) path(name string) string { return filepath.Join(d.Root, name) }

func (d device) shell(line string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	DeferCleanup(cancel)
	return d.Cmd(ctx, "bash", "-o", "pipefail", "-ec", line)
}

// run runs a line of shell as root, which must succeed.
func (d device) run(line string) string {
	GinkgoHelper()
	return strings.TrimSpace(succeed(d.shell(line)))
}

// ask makes a line of shell something for Eventually to repeat.
func (d device) ask(line string) func() (string, error) {
	return func() (string, error) {
		out, err := attempt(d.shell(line))
		if err != nil {
			err = fmt.Errorf("%s: %w\n%s", line, err, out)
		}
		return strings.TrimSpace(out), err
	}
}

func (d device) explainFailure() {
	if CurrentSpecReport().Failed() {
		out, _ := attempt(d.shell("journalctl --no-pager --lines=60; ps -eo user,pid,args"))
		GinkgoWriter.Println(out)
	}
}

// running asks the version of each process whose command line starts so, even if its file has been replaced.
func (d device) running(user, command string) func() (string, error) {
	return d.ask(fmt.Sprintf(`for p in $(pgrep -u %s -f '^/usr/bin/%s'); do /proc/$p/exe --version; done`, user, command))
}

// leftovers lists every file and process that has to do with the product, but for Claude Code's own logs.
func (d device) leftovers() string {
	GinkgoHelper()
	return d.run(`find /etc /home /root /run /tmp /usr /var \
		-not -path '/run/log/*' -not -path '/run/systemd/*' -not -path '/run/user/*/systemd/*' \
		-not -path '/home/*/.cache/claude-cli-nodejs/*' \
		\( -iname '*halofy*' -o -path /etc/claude-code -o -path /etc/codex \) -prune -print
		grep -rIil halofy /etc /home/*/.{claude/settings.json,codex} 2>/dev/null || true
		pgrep -a halofy || true`)
}

// terminal is a login through PAM, on a pty.
type terminal struct {
	*gexec.Session
	keyboard io.Writer
	// Greeting is all that appeared before the first prompt.
	Greeting string
}

const prompt = `\w+@\S+:\S*[$#] `

func (d device) logIn(account string) *terminal {
	GinkgoHelper()
	cmd := d.Cmd(context.Background(), "systemd-run", "--quiet", "--pipe", "--wait", "--setenv=TERM=dumb",
		"script", "--quiet", "--return", "--command", "login -f "+account, "/dev/null")
	keyboard, err := cmd.StdinPipe()
	Expect(err).NotTo(HaveOccurred())
	session, err := gexec.Start(cmd, GinkgoWriter, GinkgoWriter)
	Expect(err).NotTo(HaveOccurred())
	Eventually(session).Should(gbytes.Say(prompt))
	return &terminal{Session: session, keyboard: keyboard, Greeting: string(session.Out.Contents())}
}

func (t *terminal) enter(line string) {
	GinkgoHelper()
	Expect(fmt.Fprintln(t.keyboard, line)).Error().NotTo(HaveOccurred())
}

// logOut returns the greeting.
func (t *terminal) logOut() string {
	GinkgoHelper()
	t.enter("exit")
	Eventually(t.Session).Should(gexec.Exit())
	return t.Greeting
}
