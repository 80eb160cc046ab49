//go:build native

package packages_test

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"halofy-agent/hosts"
	"halofy-agent/hosts/all"
	"halofy-agent/hosts/review"
	"halofy-agent/protocol/event"
	"halofy-agent/specs/rig"
	"halofy-agent/specs/sandbox"
)

// fleet is a device, the newer release's server and a mock model.
type fleet struct {
	device
	server *rig.Server
	model  *review.Model
}

func newFleet() *fleet {
	GinkgoHelper()
	dir := GinkgoT().TempDir()
	succeed(exec.Command("dpkg-deb", "--extract", packaged(deb("halofy-server", newer)), dir))
	f := &fleet{device: newDevice(), server: &rig.Server{Programs: rig.Programs(dir + "/usr/bin"), Dir: dir + "/server"}}
	Expect(f.server.Start()).To(Succeed())
	DeferCleanup(f.server.Stop)
	Expect(f.server.Publish(rig.NoDestroy())).To(Succeed())

	var err error
	f.model, err = review.Start(0, all.Hosts())
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(f.model.Close)

	const claude = "node_modules/@anthropic-ai/claude-code"
	succeed(shell(sandbox.Tools()+"/hosts", "cp -a --parents "+claude+" "+f.path("/usr/local/lib")))
	f.run(`chmod -R a+rX /usr/local/lib
		ln -s /usr/local/lib/node_modules/*/claude-code/bin/claude.exe /usr/local/bin/claude
		printf '#!/bin/sh\necho "$1" >>~/terraform-ran\n' >/usr/local/bin/terraform; chmod 755 /usr/local/bin/terraform`)
	return f
}

func (f *fleet) ctl(args ...string) string {
	GinkgoHelper()
	out, err := f.server.Ctl(args...)
	Expect(err).NotTo(HaveOccurred())
	return out
}

// configure delivers the settings as a careless tool would, readable by all, and returns the token in them.
func (f *fleet) configure() string {
	GinkgoHelper()
	token := f.ctl("devices", "token")
	Expect(os.MkdirAll(f.path("/etc/halofy"), 0o755)).To(Succeed())
	settings := "server: " + f.server.URL + "\nenroll_token: " + token + "\n"
	Expect(os.WriteFile(f.path("/etc/halofy/agent.yaml"), []byte(settings), 0o644)).To(Succeed())
	return token
}

// signIn does what the invitation says, and approves in the browser.
func (f *fleet) signIn(t *terminal, email string) {
	GinkgoHelper()
	const password = "correct horse battery"
	invitation := regexp.MustCompile(`http://\S+`).FindString(f.ctl("people", "add", email, "--team", "acme/eng"))
	submit(invitation, url.Values{"password": {password}, "confirm": {password}})

	t.enter("halofy-agent login")
	Eventually(t.Session).Should(gbytes.Say("Waiting"))
	approval := url.Values{
		"user_code": {string(regexp.MustCompile(`code (\S+)\.`).FindSubmatch(t.Out.Contents())[1])},
		"email":     {email}, "password": {password}, "action": {"approve"},
	}
	for _, category := range event.Categories() {
		approval.Add("category", string(category))
	}
	submit(f.server.URL+"/connect", approval)
	Eventually(t.Session).Should(gbytes.Say(`(?s)Signed in as ` + email + `.*Claude Code.* is connected.*` + prompt))
}

func submit(address string, form url.Values) {
	GinkgoHelper()
	response, err := http.PostForm(address, form)
	Expect(err).NotTo(HaveOccurred())
	defer response.Body.Close()
	page, _ := io.ReadAll(response.Body)
	Expect(response.StatusCode).To(Equal(http.StatusOK), string(page))
}

// turn has the real Claude Code play a script as alice.
func (f *fleet) turn(script ...review.Step) review.Result {
	GinkgoHelper()
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	defer cancel()
	claude, _ := all.Named("claude-code")
	asAlice := func(ctx context.Context, args ...string) *exec.Cmd {
		return f.Cmd(ctx, append([]string{"runuser", "-u", "alice", "--", "env", "-C", "/home/alice", "claude"}, args...)...)
	}
	turn := review.Turn{Text: "Go on.", Script: script}
	result, err := f.model.Run(ctx, claude.(hosts.Reviewable).Driver(), asAlice, turn)
	Expect(err).NotTo(HaveOccurred(), result.Stderr)
	Expect(result.Exit).To(BeZero(), result.Stdout+result.Stderr)
	return result
}

// governedTurn plays some steps, then a command that is allowed and one that is not. It returns the session.
func (f *fleet) governedTurn(before ...review.Step) string {
	GinkgoHelper()
	f.run("rm -f ~alice/terraform-ran")
	ending := review.Script{{Run: "terraform plan"}, {Run: "terraform destroy"}, {Say: "Done."}}
	result := f.turn(append(before, ending...)...)
	Expect(f.run("cat ~alice/terraform-ran")).To(Equal("plan"))
	return result.Session
}

// archive is what the server has of a session, for Eventually: nobody runs `sync`.
func (f *fleet) archive(session string, only ...event.Type) func() ([]string, error) {
	return func() (lines []string, err error) {
		events, err := f.server.Events()
		for _, e := range events {
			for _, wanted := range only {
				if e.Session == session && e.Type == wanted && e.Person == "alice@example.com" {
					lines = append(lines, e.String())
				}
			}
		}
		return lines, err
	}
}

// expectArchived waits for each part of a governed turn to be in the archive once, with no gap.
func (f *fleet) expectArchived(session string) {
	GinkgoHelper()
	Eventually(f.archive(session, event.Prompt, event.Decision, event.Reply, event.Gap)).Should(ConsistOf(
		HavePrefix("prompt Go on."), HaveSuffix("no-terraform-destroy"), "reply Done."))
}
