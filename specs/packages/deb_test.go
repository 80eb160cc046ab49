//go:build native

package packages_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"halofy-agent/hosts/review"
	"halofy-agent/protocol/event"
	"halofy-agent/specs/rig"
)

const (
	invitation = "halofy-agent login"
	service    = "halofy-agent service run"
	companion  = "halofy-agent companion"
	hooksFile  = "/etc/claude-code/managed-settings.d/50-halofy.json"
)

func version(number string) string { return "halofy-agent version " + number }

var _ = Describe("The agent's deb, under systemd", Ordered, func() {
	var (
		f     *fleet
		alice *terminal
	)
	install := func(number string) {
		GinkgoHelper()
		Expect(f.run("dpkg --install /mnt/" + deb("halofy-agent", number))).NotTo(MatchRegexp(`(?i)fail|error|did not`))
	}
	expectRunning := func(number string) {
		GinkgoHelper()
		Eventually(f.running("root", service)).Should(Equal(version(number)))
		for _, account := range []string{"alice", "bob"} {
			Eventually(f.running(account, companion)).Should(Equal(version(number)), account)
		}
	}
	BeforeAll(func() {
		f = newFleet()
		f.run("useradd -m -s /bin/bash bob; useradd --system -m -s /bin/bash builder")
		f.logIn("bob")

		// Carol is at a desktop, on which zenity is a script that writes down what it shows.
		f.run(`useradd -m -s /bin/bash carol
			printf '#!/bin/sh\necho "$*" >>~/dialogs; exit 1\n' >/usr/bin/zenity; chmod 755 /usr/bin/zenity`)
		carol := f.logIn("carol")
		carol.enter("systemctl --user set-environment DISPLAY=:0")
		Eventually(carol.Session).Should(gbytes.Say(prompt))
	})
	JustAfterEach(func() { f.explainFailure() })

	It("starts the service, and the companion of someone who is already logged in", func() {
		install(older)
		Eventually(f.running("root", service)).Should(Equal(version(older)))
		Eventually(f.running("bob", companion)).Should(Equal(version(older)))
		Expect(f.run("dpkg --verify halofy-agent; systemd-analyze verify --man=no halofy-agent.service")).To(BeEmpty())
	})

	It("enrolls when the settings arrive, and keeps the token from accounts and logs", func() {
		token := f.configure()
		Eventually(f.server.Ctl).WithArguments("devices", "list", "--json").Should(ContainSubstring(older))
		Eventually(f.ask("cat " + hooksFile)).Should(ContainSubstring("/usr/bin/halofy-hook"))
		Eventually(f.ask("runuser -u bob -- cat /etc/halofy/agent.yaml || true")).
			Should(ContainSubstring("Permission denied"))
		Expect(f.run("journalctl --no-pager; cat /var/log/dpkg.log")).NotTo(ContainSubstring(token))
	})

	It("invites someone whose desktop was already open", func() {
		Eventually(f.ask("cat ~carol/dialogs")).Should(ContainSubstring("Sign in to Halofy"))
		Expect(f.path("/home/bob/dialogs")).NotTo(BeAnExistingFile())
	})

	It("keeps the service from writing to homes and programs", func() {
		inService := "nsenter --mount --target $(systemctl show -P MainPID halofy-agent) "
		Expect(f.run(inService + "touch /home/bob/planted 2>&1 || true")).To(ContainSubstring("Read-only"))
		Expect(f.run(inService + "touch /usr/bin/planted || true")).To(ContainSubstring("Read-only"))
	})

	It("leaves scripts and system accounts alone", func() {
		f.run("useradd -m -s /bin/bash alice")
		Expect(f.run("systemd-run -q --pipe --wait -p PAMName=login -p User=alice bash --login -c 'echo copied'")).
			To(Equal("copied"))
		Expect(f.run("script -qec 'su --login alice -c true' /dev/null </dev/null")).To(BeEmpty())
		builder := f.logIn("builder")
		Expect(f.running("builder", companion)()).To(BeEmpty())
		Expect(builder.logOut()).NotTo(MatchRegexp("(?i)halofy"))
		Expect(f.logIn("root").logOut()).NotTo(MatchRegexp("(?i)halofy"))
	})

	It("invites a new account at its first login, and only then", func() {
		Expect(strings.Count(f.logIn("alice").logOut(), invitation)).To(Equal(1))
		alice = f.logIn("alice")
		Expect(alice.Greeting).NotTo(MatchRegexp("(?i)halofy"))
		expectRunning(older)
	})

	It("governs and archives a turn after sign-in and consent", func() {
		f.signIn(alice, "alice@example.com")
		f.expectArchived(f.governedTurn())
		f.run("runuser -l alice -c 'halofy-agent doctor'")
	})

	It("comes back from kill -9 with what it had queued", func() {
		f.server.Stop()
		session := f.governedTurn()
		killed := f.run("pid=$(systemctl show -P MainPID halofy-agent); kill -9 $pid; echo $pid")
		Eventually(f.ask("systemctl show -P MainPID halofy-agent")).ShouldNot(BeElementOf("0", killed))
		Expect(f.server.Start()).To(Succeed())
		f.expectArchived(session)
	})

	It("upgrades during a conversation, which loses no step and stays governed", func() {
		const unpacking = "[ -e /usr/bin/halofy-agent.dpkg-new -o -e upgraded ]"
		steps := review.Script{{Run: "touch open; until " + unpacking + "; do sleep .01; done"}}
		results := []any{HavePrefix("tool_result {"), HavePrefix("tool_result {"), HavePrefix("tool_result {")}
		for i := range 20 {
			steps = append(steps, review.Step{Run: fmt.Sprintf("echo step-$((100+%d))", i)})
			results = append(results, ContainSubstring("step-%d", 100+i))
		}
		steps = append(steps, review.Step{Run: "until [ -e upgraded ]; do sleep .1; done"})
		upgrade := f.shell(`cd ~alice; until [ -e open ]; do sleep .1; done
			dpkg --install /mnt/` + deb("halofy-agent", newer) + "; touch upgraded")
		upgrade.Stdout, upgrade.Stderr = GinkgoWriter, GinkgoWriter
		Expect(upgrade.Start()).To(Succeed())
		session := f.governedTurn(steps...)
		Expect(upgrade.Wait()).To(Succeed())

		expectRunning(newer)
		Expect(f.run("grep -c -e --title ~carol/dialogs")).To(Equal("1"))
		f.expectArchived(session)
		Eventually(f.archive(session, event.ToolResult)).Should(ConsistOf(results...))
	})

	It("backs out to the older package, with its queue and no new sign-in", func() {
		f.server.Stop()
		queued := f.governedTurn()
		install(older)
		Expect(f.server.Start()).To(Succeed())
		expectRunning(older)
		f.expectArchived(queued)
		f.expectArchived(f.governedTurn())
	})

	// It stays on for the boot, the removal and the second installation.
	It("gives the gateway a port that no account can take, and knows who calls it", func() {
		policy := rig.NoDestroy()
		policy["privacy.rego"] = fmt.Sprintf("package halofy.privacy\nrequired := true\nupstreams := {\"anthropic\": %q}\n",
			f.model.URL)
		Expect(f.server.Publish(policy)).To(Succeed())
		Eventually(f.ask("cat " + hooksFile)).Should(ContainSubstring("http://127.0.0.1:787/"))
		secret := strings.ToLower(rand.Text() + rand.Text())[:36]
		f.run("echo ghp_" + secret + " >~alice/token")
		f.governedTurn(review.Step{Run: "cat token; false"})
		Expect(f.model.Exchanges().Containing("[REDACTED:github-pat:")).NotTo(BeEmpty())
		Expect(f.model.Exchanges().Containing(secret)).To(BeEmpty())
		Expect(f.run("journalctl --no-pager")).NotTo(Or(ContainSubstring(secret), ContainSubstring("dummy")))
	})

	It("starts at boot", func() {
		Expect(f.CutPower()).To(Succeed())
		Expect(f.Boot(context.Background())).To(Succeed())
		Expect(f.logIn("alice").Greeting).NotTo(MatchRegexp("(?i)halofy"))
		f.logIn("bob")
		expectRunning(older)
	})

	It("takes its hooks and processes with it when removed, and the coding agent works on", func() {
		Expect(f.run("dpkg --remove halofy-agent")).NotTo(MatchRegexp(`(?i)fail|error|remain`))
		Expect(f.path(hooksFile)).NotTo(BeAnExistingFile())
		Expect(f.run("pgrep -a halofy || true")).To(BeEmpty())
		Expect(f.logIn("bob").logOut()).NotTo(MatchRegexp("(?i)halofy"))
		Expect(f.turn(review.Step{Run: "terraform destroy"}).Stderr).NotTo(MatchRegexp("(?i)halofy"))
		Expect(f.run("tail -1 ~alice/terraform-ran")).To(Equal("destroy"))
	})

	It("carries on as the same device and sign-in when installed again", func() {
		install(newer)
		expectRunning(newer)
		Eventually(f.ask("cat " + hooksFile)).Should(ContainSubstring("/usr/bin/halofy-hook"))
		f.expectArchived(f.governedTurn())
		Expect(strings.Count(f.ctl("devices", "list"), "linux")).To(Equal(1))
		Expect(strings.Count(f.ctl("keys", "list"), "alice@example.com")).To(Equal(1))
	})

	It("leaves nothing when purged", func() {
		Expect(f.leftovers()).To(And(
			ContainSubstring("/var/lib/halofy"), ContainSubstring("/home/alice"), ContainSubstring(service)))
		f.run("rm ~carol/dialogs; runuser -l bob -c 'mkdir -p .local/state/halofy/managed/spool/1 && touch $_/unsent'")
		Expect(f.run("dpkg --purge halofy-agent")).NotTo(MatchRegexp(`(?i)warning|fail|error|remain`))
		Expect(f.leftovers()).To(BeEmpty())
		Expect(f.run("systemctl list-units --all --no-legend 'halofy*'")).To(BeEmpty())
	})
})

var _ = Describe("The agent's deb, in an image that is being built", func() {
	It("starts nothing, keeps settings that came first, and enrolls at the first boot", func() {
		f := newFleet()
		Expect(f.CutPower()).To(Succeed())
		token := f.configure()
		succeed(shell(f.Root, "chroot . dpkg --install /mnt/"+deb("halofy-agent", newer)))
		Expect(f.path("/var/lib/halofy")).NotTo(BeAnExistingFile())

		Expect(f.Boot(context.Background())).To(Succeed())
		Eventually(f.server.Ctl).WithArguments("devices", "list", "--json").Should(ContainSubstring(newer))
		Expect(f.run("cat /etc/halofy/agent.yaml")).To(ContainSubstring(token))
	})
})
