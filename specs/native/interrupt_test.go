//go:build native

package native_test

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/hosts/review"
)

var _ = It("Codex's terminal interface ends a turn whose subagent uses a budget up, and says why", func() {
	f, alice := newManagedFleet(), addAccount("alice")
	f.login(alice, "all")
	Expect(f.Ctl("budget", "set", "acme", "0.50", "--per", "day")).Error().NotTo(HaveOccurred())
	mustRun(alice, "halofy-agent sync")

	// With these as --config options, the turn would not run in Codex's daemon.
	Expect(alice.WriteFile(".codex/config.toml", fmt.Sprintf(`model = "gpt-5.5"
model_provider = "mock"
model_providers.mock = { name = "mock", base_url = "%s/v1", env_key = "MOCK_KEY", wire_api = "responses" }
sandbox_mode = "danger-full-access"
approval_policy = "never"
check_for_update_on_startup = false
notice.model_migrations."gpt-5.5" = "gpt-6-sol" # or it would ask about that first
analytics.enabled = false
features = { plugins = false, apps = false, shell_snapshot = false }
projects.%q.trust_level = "trusted"
`, f.model.URL, alice.Home))).To(Succeed())
	late := review.Step{Run: "touch ~/too-late"}
	// The subagent gives the session the time to start waiting for it.
	awaited := review.Step{Run: "until grep -qs 'name.:.wait_agen[t]' ~/.codex/sessions/*/*/*/*; do sleep 0.1; done"}
	script := review.Script{{Agent: review.Script{awaited, {Bill: 150_000}, late}}, late}
	Expect(alice.WriteFile("prompt", script.Prompt("Delegate."))).To(Succeed())

	mustRun(alice, `MOCK_KEY=dummy tmux new-session -d -x 150 -y 50 'codex "$(cat prompt)"' >/dev/null 2>&1`)
	screen := func() string { return mustRun(alice, "tmux capture-pane -p -J") }
	Eventually(screen, time.Minute, "200ms").Should(And(
		MatchRegexp(`budget of acme is used up: \$[\d.]+ of \$0\.50 spent\. It resets on`),
		ContainSubstring("interrupted"),
	))
	Expect(alice.Path("too-late")).NotTo(BeAnExistingFile())
	Expect(f.model.Exchanges()).To(HaveLen(4), "two of the session's, and two of its subagent's")

	By("saying so in `codex exec` too")
	Expect(f.Ctl("budget", "set", "acme", "1.30", "--per", "day")).Error().NotTo(HaveOccurred())
	Expect(alice.WriteFile("prompt", review.Script{{Bill: 150_000}, {Run: "true"}, late}.Prompt("Go."))).To(Succeed())
	Expect(mustRun(alice, "halofy-agent sync; MOCK_KEY=dummy codex exec --skip-git-repo-check - <prompt 2>&1 | cat")).
		To(MatchRegexp(`Halofy: .*budget of acme is used up: \$[\d.]+ of \$1\.30 spent\. It resets on`))
})
