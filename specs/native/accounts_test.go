//go:build native

package native_test

import (
	"fmt"
	"os"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/hosts/review"
	"halofy-agent/protocol/event"
	"halofy-agent/specs/sandbox"
)

var _ = Describe("The accounts of a managed device", func() {
	var (
		f          *fleet
		alice, bob sandbox.Account
	)
	BeforeEach(func() {
		f = newManagedFleet()
		alice, bob = addAccount("alice"), addAccount("bob")
		f.login(alice, "all")
	})

	It("can read only their own part of the snapshot, and change nothing", func() {
		f.login(bob, "all")
		for _, account := range []sandbox.Account{alice, bob} {
			const where = "find /var/lib/halofy /etc/halofy /run/halofy /etc/claude-code /etc/codex 2>/dev/null "
			Expect(runShell(account, where+"-writable ! -type s").Stdout).To(BeEmpty())
			Expect(strings.Fields(runShell(account, where+`-type f -readable -path '*/halofy/*' | sed 's/.spare$//' | sort -u`).
				Stdout)).To(ConsistOf(
				"/var/lib/halofy/public/device.json", "/var/lib/halofy/public/policy.tar.gz",
				fmt.Sprintf("/var/lib/halofy/public/accounts/%d.json", account.UID),
			))
		}
		Expect(runShell(bob, "grep -rlE 'seed|alice' /var/lib/halofy 2>/dev/null").Stdout).To(BeEmpty())
		Expect(runShell(bob, "halofy-agent doctor --json; halofy-agent status").Stdout).NotTo(ContainSubstring("alice"))
		Expect(runShell(sandbox.Root(), "halofy-agent doctor").Stdout).To(MatchRegexp(`(?s)Account alice.*Account bob`))
	})

	It("act only on themselves, whatever their environment says", func() {
		f.login(bob, "all")
		mustRun(bob, "export USER=alice LOGNAME=alice; "+
			"halofy-agent pause && halofy-agent uninstall all && halofy-agent logout")
		Expect(runShell(bob, "halofy-agent service stop").Exit).To(Equal(1))
		Expect(runShell(bob, "halofy-agent login --server http://127.0.0.1:1").Stderr).To(ContainSubstring("managed"))
		Expect(mustRun(alice, "halofy-agent status")).To(MatchRegexp(`Sharing +prompts`))
		f.expectDenial(bob, "claude-code", review.Turn{})
	})

	It("inherit nothing with a copied home or a reused uid", func() {
		playTurn(alice, f.model, "claude-code", review.Turn{Text: "Hello."})
		mustRun(sandbox.Root(), "cp -a ~alice/. ~bob && chown -R bob: ~bob")
		Expect(mustRun(bob, "halofy-agent status")).To(MatchRegexp(`Signed in +no`))

		mustRun(sandbox.Root(), "sed -i s/^alice:/carol:/ /etc/passwd")
		DeferCleanup(func() { mustRun(sandbox.Root(), "sed -i s/^carol:/alice:/ /etc/passwd") })
		Expect(mustRun(alice, "halofy-agent status")).To(MatchRegexp(`Signed in +no`))
	})

	It("inherit nothing from a deleted account of the same name and uid, whose events still arrive", func() {
		f.Stop()
		session := playTurn(alice, f.model, "claude-code", review.Turn{Text: "From the first alice."}).Session
		Expect(alice.Remove()).To(Succeed())
		Expect(sandbox.AddAccount("alice")).To(HaveField("Name", "alice"))
		mustRun(sandbox.Root(), fmt.Sprint("usermod --uid ", alice.UID, " alice; groupmod --gid ", alice.GID, " alice; true"))
		Expect(mustRun(alice, "halofy-agent status")).To(MatchRegexp(`Signed in +no`))

		Expect(f.Start()).To(Succeed())
		Expect(f.archive(alice, session, event.Prompt)).To(ConsistOf(HaveField("Person", "alice@example.com")))
		Expect(f.Ctl("keys", "list")).To(ContainSubstring("revoked"))
	})

	It("inherit nothing from a deleted account of the same name and uid, even with its home", func() {
		const hook = "/etc/shadow-maint/userdel-post.d"
		again := fmt.Sprintf("userdel --force alice; groupadd --gid %d alice; useradd --uid %d --gid alice --home %s alice",
			alice.GID, alice.UID, alice.Home)
		mustRun(sandbox.Root(), "sleep 1; "+again) // the backup is dated in whole seconds
		Expect(mustRun(alice, "halofy-agent status")).To(MatchRegexp(`Signed in +no`))

		By("noting the deletion, since further changes replace the backup of /etc/passwd")
		f.login(alice, "all")
		script, err := os.ReadFile("../../packaging/linux/agent/root" + hook + "/halofy-agent")
		Expect(err).To(Succeed())
		Expect(os.MkdirAll(hook, 0o755)).To(Succeed())
		Expect(os.WriteFile(hook+"/halofy-agent", script, 0o755)).To(Succeed())
		DeferCleanup(os.Remove, hook+"/halofy-agent")
		f.killService() // a hook cannot read the note, so it still takes her for the first alice
		mustRun(sandbox.Root(), again+"; usermod --comment Another alice")
		session := playTurn(alice, f.model, "codex", review.Turn{Text: "From the next alice."}).Session
		f.Stop() // so that the first one's queue is still open
		f.startService()
		runShell(alice, "halofy-agent sync")
		Expect(mustRun(alice, "halofy-agent status")).To(MatchRegexp(`Signed in +no`))
		Expect(f.Start()).To(Succeed())
		Expect(lines(f.archive(alice, session))).To(BeEmpty())

		f.login(alice, "all")
		mustRun(sandbox.Root(), "usermod --comment Same alice")
		Expect(mustRun(alice, "halofy-agent status")).To(ContainSubstring("alice@example.com"))

		By("signing nobody out for a namesake in an image, or for a backup that was only touched")
		mustRun(sandbox.Root(), "SUBJECT=alice "+hook+"/halofy-agent; sed -i /^alice:/d /etc/passwd-; "+
			"touch --date '-1 second' /etc/passwd; touch /etc/passwd-")
		DeferCleanup(func() { mustRun(sandbox.Root(), "cp -p /etc/passwd /etc/passwd-") })
		Expect(mustRun(alice, "halofy-agent status")).To(ContainSubstring("alice@example.com"))
	})

	It("are invited to sign in once, at a terminal, and reminded in the host unless they say later", func() {
		invite := func(account sandbox.Account) string {
			return mustRun(account, "script -qec 'halofy-agent invite' /dev/null")
		}
		start := func(account sandbox.Account) string {
			return mustRun(account,
				`echo '{"session_id":"s","hook_event_name":"SessionStart","source":"startup"}' |
					halofy-hook claude-code`)
		}
		Expect(mustRun(bob, "halofy-agent invite")).To(BeEmpty())
		Expect(invite(bob)).To(ContainSubstring("halofy-agent login"))
		Expect(start(bob)).To(ContainSubstring("halofy-agent login"))
		carol := addAccount("carol")
		mustRun(carol, "halofy-agent login --later")
		for _, account := range []sandbox.Account{bob, carol, alice, sandbox.Root()} {
			Expect(invite(account)+start(account)).To(BeEmpty(), account.Name)
		}

		By("inviting again, once, when the terms widen")
		Expect(f.Ctl("retention", "set", "365", "--apply")).Error().NotTo(HaveOccurred())
		Eventually(invite, "1m").WithArguments(alice).Should(ContainSubstring("halofy-agent login"))
		Expect(invite(alice)).To(BeEmpty())
	})

	It("are all signed out when the device is retired, with their events sent and every hook gone", func() {
		Expect(alice.WriteFile(".claude/remote-settings.json", `{"permissions": {"deny": ["WebFetch"]}}`)).To(Succeed())
		mustRun(alice, "halofy-agent sync")
		playTurn(alice, f.model, "claude-code", chores())
		Expect(runShell(alice, "halofy-agent service retire --apply").Stderr).To(ContainSubstring("administrator"))
		Expect(mustRun(sandbox.Root(), "halofy-agent service retire --apply")).To(HavePrefix("Retired, and verified"))

		events, err := f.Events()
		Expect(err).NotTo(HaveOccurred())
		expectChores(events)
		for _, path := range []string{
			"/etc/claude-code", "/etc/codex", alice.Path(".claude/settings.json"), alice.Path(".local/state/halofy"),
		} {
			Expect(path).NotTo(BeAnExistingFile())
		}
	})

	It("are set aside on a cloned disk, which enrolls as a new device", func() {
		f.killService()
		mustRun(sandbox.Root(), `sed -i -E 's/"fingerprint":"[^"]*"|"server":/"fingerprint":"another machine",&/;`+
			`s/("another machine"),"fingerprint":"[^"]*"/\1/;s/,"crc":"[^"]*"//' /var/lib/halofy/private/device.json`)
		f.startService()
		Expect(mustRun(alice, "halofy-agent status")).To(MatchRegexp(`Signed in +no`))
		Eventually(func() (string, error) { return f.Ctl("devices", "list") }, time.Minute).
			Should(MatchRegexp(`^.*\n.*\n.*$`))
		Expect(f.Ctl("keys", "list")).NotTo(ContainSubstring("revoked"))
	})

	It("get hooks of their own where the company's Claude settings displace ours, and each event counts once", func() {
		Expect(alice.WriteFile(".claude/remote-settings.json", `{"permissions": {"deny": ["WebFetch"]}}`)).To(Succeed())
		mustRun(alice, "halofy-agent sync")
		Expect(os.ReadFile(alice.Path(".claude/settings.json"))).To(ContainSubstring("halofy-hook"))
		Expect(mustRun(alice, "halofy-agent doctor")).To(ContainSubstring("hooks.displaced"))

		// With a mock for a provider the host ignores that file, so both sets of hooks fire.
		expectChores(f.archive(alice, playTurn(alice, f.model, "claude-code", chores()).Session))
		mustRun(alice, "rm -f .claude/remote-settings.json; halofy-agent sync")
		Expect(alice.Path(".claude/settings.json")).NotTo(BeAnExistingFile())
	})

	It("find the company's settings byte for byte as they were after an uninstall", func() {
		const theirs = "# Ours.\nallowed_approval_policies = [ 'never' ]\n\n[features]\nhooks = false # for now\n"
		mustRun(sandbox.Root(), "halofy-agent uninstall all")
		Expect("/etc/claude-code").NotTo(BeAnExistingFile())
		Expect("/etc/codex").NotTo(BeAnExistingFile())

		Expect(sandbox.Root().WriteFile("/etc/codex/requirements.toml", theirs)).To(Succeed())
		mustRun(sandbox.Root(), "halofy-agent install all")
		f.expectDenial(alice, "codex", review.Turn{})
		mustRun(sandbox.Root(), "halofy-agent uninstall all && halofy-agent sync")
		Expect(os.ReadFile("/etc/codex/requirements.toml")).To(BeEquivalentTo(theirs))
		Expect(os.ReadDir("/etc/codex")).To(HaveLen(1))
	})
})

var _ = DescribeTable("Without root, an account governs itself and can undo that",
	func(host, variable, file, theirs string) {
		f, alice := newFleet(), addAccount("alice")
		Expect(alice.WriteFile("profile/"+file, theirs)).To(Succeed())
		moved := variable + "=" + alice.Path("profile")
		claim, err := f.Claim("alice@example.com", "acme/eng")
		Expect(err).NotTo(HaveOccurred())
		mustRun(alice, moved+" halofy-agent login --consent all --server "+f.URL+" --claim "+claim)

		turn := chores()
		turn.Env = []string{moved}
		expectChores(f.archive(alice, playTurn(alice, f.model, host, turn).Session))
		session := f.expectDenial(alice, host, review.Turn{Env: turn.Env}).Session
		Expect(lines(f.archive(alice, session, event.Decision))).To(Equal([]string{"decision deny no-terraform-destroy"}))

		mustRun(alice, "halofy-agent uninstall all && halofy-agent service stop")
		Expect(os.ReadFile(alice.Path("profile/" + file))).To(BeEquivalentTo(theirs))
		Expect(runShell(alice, "grep -l halofy profile/*.json profile/*.toml").Stdout).To(BeEmpty())
		Expect("/var/lib/halofy").NotTo(BeAnExistingFile())
	},
	Entry("Claude Code", "claude-code", "CLAUDE_CONFIG_DIR", "settings.json", "{\n    \"theme\":  \"dark\"\n}"),
	Entry("Codex", "codex", "CODEX_HOME", "config.toml",
		"# Mine.\nhide_agent_reasoning   = true\n\n[projects.\"/home/alice\"]\ntrust_level = \"trusted\"\n"),
)
