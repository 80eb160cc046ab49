//go:build unix

package subscription_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/collectors/subscription"
	"halofy-agent/hosts"
	"halofy-agent/hosts/claudecode"
	"halofy-agent/hosts/codex"
)

func TestSubscription(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Subscription")
}

var _ = Describe("A probe", func() {
	const subscribed = `echo '{"loggedIn":true,"authMethod":"claude.ai","apiProvider":"firstParty",` +
		`"subscriptionType":"max"}'`
	var (
		ctx     context.Context
		env     hosts.Env
		profile string
	)
	BeforeEach(func() {
		ctx = context.Background()
		env = hosts.Env{Home: GinkgoT().TempDir(), Vars: map[string]string{"PATH": "/usr/bin:/bin"}}
		profile = filepath.Join(env.Home, ".claude")
		Expect(os.Mkdir(profile, 0o700)).To(Succeed())
	})
	// probe runs a script in place of the host's program.
	probe := func(host hosts.Host, script string) string {
		GinkgoHelper()
		program := filepath.Join(GinkgoT().TempDir(), "host")
		Expect(os.WriteFile(program, []byte("#!/bin/sh\n"+script+"\n"), 0o700)).To(Succeed())
		found, ok := subscription.Probe(ctx, host, program, profile, env)
		Expect(ok).To(BeTrue())
		Expect(found.Host).To(Equal(host.Spec().Name))
		Expect(found.Time).NotTo(BeZero())
		return strings.TrimSpace(fmt.Sprint(found.Provider, " ", found.Kind, " ", found.Plan))
	}
	inHome := func(name string) string {
		text, _ := os.ReadFile(filepath.Join(env.Home, name))
		return strings.TrimSpace(string(text))
	}

	DescribeTable("reads the recorded answers",
		func(host hosts.Host, pattern string, want ...string) {
			files, _ := filepath.Glob("../../hosts/" + pattern)
			Expect(files).To(HaveLen(2))
			for _, file := range files {
				text, err := os.ReadFile(file)
				Expect(err).NotTo(HaveOccurred())
				var got []string
				for line := range strings.Lines(string(text)) {
					got = append(got, probe(host, "echo '"+line+"'"))
				}
				Expect(got).To(Equal(want), file)
			}
		},
		Entry("of Claude Code", claudecode.Host{}, "claudecode/testdata/*/auth-status.jsonl",
			"anthropic unavailable", "anthropic api-key", "anthropic subscription max"),
		Entry("of Codex", codex.Host{}, "codex/testdata/*/account.jsonl",
			"unknown api-key", "openai unavailable", "openai api-key", "openai subscription plus", "openai unavailable"),
	)

	DescribeTable("of a program that",
		func(script, want string) { Expect(probe(claudecode.Host{}, script)).To(Equal(want)) },
		Entry("names a new plan", strings.Replace(subscribed, "max", "alice@example.com", 1),
			"anthropic subscription unknown"),
		Entry("names a new provider", strings.Replace(subscribed, "firstParty", "acme", 1), "unknown subscription max"),
		Entry("warns first", "echo Update available; head -c 200000 /dev/zero >&2; "+subscribed,
			"anthropic subscription max"),
		Entry("answers in pieces", `printf '{"loggedIn":true,'; sleep 0.05; echo '"authMethod":"api_key"}'`,
			"unknown api-key"),
		Entry("fails", "exit 3", "unknown unavailable"),
		Entry("crashes halfway", `printf '{"loggedIn":true,"authMethod":"api_key"'; kill -9 $$`, "unknown unavailable"),
		Entry("answers after too much", "head -c 70000 /dev/zero; "+subscribed, "unknown unavailable"),
		Entry("never stops writing", "yes", "unknown unavailable"),
	)

	It("keeps standard input open until Codex has answered, and passes over its other messages", func() {
		Expect(probe(codex.Host{}, `read a; echo '{"id":1,"result":{}}'; read b; read c; echo "$c" >~/asked
			echo '{"id":2,"method":"ask"}'; echo '{"id":2,"result":{"account":{"type":"chatgpt","planType":"prolite"}}}'
			read d; echo "$CODEX_HOME" >~/closed`)).To(Equal("openai subscription pro"))
		Expect(inHome("asked")).To(ContainSubstring(`"account/read","params":{"refreshToken":false}`))
		Expect(inHome("closed")).To(Equal(profile))
	})

	DescribeTable("ends all that the program started",
		func(then, want string) {
			var cancel context.CancelFunc
			ctx, cancel = context.WithCancel(ctx)
			defer cancel()
			if want == "unknown unavailable" {
				time.AfterFunc(300*time.Millisecond, cancel)
			}
			Expect(probe(claudecode.Host{}, "(sleep 0.8; echo alive >~/child) & "+then)).To(Equal(want))
			Consistently(inHome, time.Second).WithArguments("child").Should(BeEmpty())
		},
		Entry("when time is up", "sleep 600", "unknown unavailable"),
		Entry("after an answer", subscribed, "anthropic subscription max"),
	)

	It("gives Claude Code a copy of the settings to change, removes it, and names the profile's own login", func() {
		Expect(os.WriteFile(filepath.Join(profile, "settings.json"), []byte("mine"), 0o600)).To(Succeed())
		const script = `cd "$CLAUDE_CONFIG_DIR"; pwd >~/scratch; cat settings.json >~/saw; echo migrated >settings.json
			echo "[$CLAUDE_SECURESTORAGE_CONFIG_DIR]" >~/login`
		probe(claudecode.Host{}, script)
		Expect([]string{inHome("saw"), inHome(".claude/settings.json"), inHome("login")}).
			To(Equal([]string{"mine", "mine", "[]"}))
		Expect(inHome("scratch")).NotTo(Or(BeEmpty(), BeAnExistingFile()))

		profile = GinkgoT().TempDir()
		probe(claudecode.Host{}, script)
		Expect(inHome("login")).To(Equal("[" + profile + "]"))
	})

	It("runs nothing for a profile that does not exist", func() {
		profile = filepath.Join(profile, "none")
		Expect(probe(claudecode.Host{}, subscribed)).To(Equal("unknown unavailable"))
	})

	It("has no answer for a host that cannot tell", func() {
		_, ok := subscription.Probe(ctx, struct{ hosts.Host }{codex.Host{}}, "/none", profile, env)
		Expect(ok).To(BeFalse())
	})
})
