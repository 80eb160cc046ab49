//go:build native

package native_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"

	"halofy-agent/hosts"
	"halofy-agent/hosts/all"
	"halofy-agent/hosts/review"
	"halofy-agent/specs/sandbox"
)

// withHosts runs a line of shell as an account that has one set of hosts on its PATH.
func withHosts(account sandbox.Account, set, line string) sandbox.Result {
	GinkgoHelper()
	path, err := sandbox.HostPath(set)
	Expect(err).NotTo(HaveOccurred())
	result, err := account.Run(sandbox.Command{
		Args: []string{"bash", "-c", line}, Env: []string{"PATH=" + path}, Timeout: 5 * time.Minute,
	})
	Expect(err).NotTo(HaveOccurred())
	return result
}

func evidenceOf(result sandbox.Result) (evidence review.Evidence) {
	GinkgoHelper()
	Expect(json.Unmarshal([]byte(result.Stdout), &evidence)).To(Succeed(), result.Stderr)
	return evidence
}

func failedChecks(result sandbox.Result) (names []string) {
	GinkgoHelper()
	Expect(result.Exit).To(Equal(1), result.Stdout+result.Stderr)
	for _, check := range evidenceOf(result).Checks {
		if check.Status == review.Failed {
			names = append(names, check.Name)
		}
	}
	return names
}

var _ = Describe("A review", func() {
	var alice sandbox.Account
	BeforeEach(func() { alice = addAccount("alice") })

	passes := func(set, name string) review.Evidence {
		GinkgoHelper()
		const traces = "find ~ | sort"
		before := mustRun(alice, "mkdir tmp && "+traces)
		result := withHosts(alice, set, "TMPDIR=~/tmp halofy-agent hosts review --json "+name)
		Expect(result.Exit).To(BeZero(), result.Stdout+result.Stderr)
		Expect(mustRun(alice, traces)).To(Equal(before))
		Expect(runShell(sandbox.Root(), "grep -ls HALOFY_REVIEW= /proc/[0-9]*/environ").Stdout).To(BeEmpty())
		return evidenceOf(result)
	}

	for _, host := range all.Hosts() {
		if _, runs := host.(hosts.Reviewable); runs {
			spec := host.Spec()
			It("passes "+spec.Title+" at its reviewed version, and leaves nothing behind", func() {
				evidence := passes("hosts", spec.Name)
				Expect(evidence.Version).To(BeElementOf(spec.Reviewed))
				Expect(evidence.Checks).To(HaveEach(HaveField("Status", review.Passed)))
			})
		}
	}

	DescribeTable("passes a newer version, which an approval then makes reviewed", func(name string) {
		host, _ := all.Named(name)
		manifest, err := os.ReadFile("package.json")
		Expect(err).NotTo(HaveOccurred())
		evidence := passes("newest", name)
		Expect(evidence.Version).To(Equal(gjson.GetBytes(manifest, "newest").Map()[host.Spec().Program.Package].Str))

		f, file := newManagedFleet(), filepath.Join(GinkgoT().TempDir(), "evidence.json")
		status := func() string {
			return gjson.Get(withHosts(alice, "newest", "halofy-agent hosts --json "+name).Stdout, "hosts.0.review").Str
		}
		Expect(status()).To(Equal("unreviewed"))
		text, _ := json.Marshal(evidence)
		Expect(os.WriteFile(file, text, 0o600)).To(Succeed())
		Expect(f.Ctl("hosts", "approve", file)).Error().NotTo(HaveOccurred())
		Eventually(status, time.Minute).Should(Equal("reviewed"))
	}, Entry("Claude Code", "claude-code"), Entry("Codex", "codex"))

	It("fails if the hook drops its answers", func() {
		Expect(alice.WriteFile("bin/halofy-hook", "#!/bin/sh\n/usr/local/bin/halofy-hook \"$@\" >/dev/null\n")).To(Succeed())
		mustRun(alice, "cp /usr/local/bin/halofy-agent bin && chmod +x bin/*")
		result := runShell(alice, "bin/halofy-agent hosts review --json claude-code")
		Expect(failedChecks(result)).To(ConsistOf("deny_tool", "ask", "block_prompt", "stop_turn", "subagents"))
	})

	It("fails if the host renames a hook, and ends the daemon that it started", func() {
		Expect(alice.WriteFile("claude", `#!/bin/sh
sed -i 's/"PostToolUse"/"TeammateIdle"/' ~/.claude/settings.json
setsid sleep 4242 </dev/null >/dev/null 2>&1 &
exec /usr/local/bin/claude "$@"
`)).To(Succeed())
		result := runShell(alice, "chmod +x claude && halofy-agent hosts review --json --program ./claude claude-code")
		Expect(failedChecks(result)).To(ConsistOf("tool_result"))
		Expect(runShell(sandbox.Root(), "grep -ls HALOFY_REVIEW= /proc/[0-9]*/environ").Stdout).To(BeEmpty())
	})

	It("does not begin if its evidence has nowhere to go", func() {
		for _, folder := range []string{"missing", "/usr"} {
			result := runShell(alice, "halofy-agent hosts review claude-code --out "+folder+"/claude-code.json")
			Expect(result.Exit).To(Equal(1))
			Expect(result.Stderr).To(And(ContainSubstring("the folder for --out"), Not(ContainSubstring("Reviewing"))))
		}
	})

	It("does not begin if --out names a folder", func() {
		result := runShell(alice, "mkdir evidence && halofy-agent hosts review claude-code --out evidence/")
		Expect(result.Exit).To(Equal(1))
		Expect(result.Stderr).To(And(ContainSubstring("is a folder"), Not(ContainSubstring("Reviewing"))))
	})

	It("needs no access to the working folder without --out, as after sudo -u", func() {
		mustRun(alice, "mkdir closed && cd closed && chmod 0 . && halofy-agent hosts review claude-code && rmdir ~/closed")
	})

	It("works beside a machine-wide service, archives nothing, and is no way around its policy", func() {
		f := newManagedFleet()
		f.login(alice, "all")
		mustRun(alice, "halofy-agent hosts review claude-code && halofy-agent sync")
		Expect(f.Events()).To(BeEmpty())

		rejection := "reviews: [{host: claude-code, version: '*', status: rejected}]\n"
		Expect(f.Publish(map[string]string{"data.yaml": rejection})).To(Succeed())
		result := runShell(alice, "halofy-agent sync; halofy-agent hosts review claude-code")
		Expect(result.Exit).To(Equal(1))
		Expect(result.Stderr).To(ContainSubstring("This device's own policy"))
	})
})

var _ = Describe("doctor --probe, under a root service", func() {
	var (
		f     *fleet
		alice sandbox.Account
	)
	BeforeEach(func() {
		f, alice = newManagedFleet(), addAccount("alice")
		// Pi stands for the hosts whose hooks are each account's own.
		Expect(withHosts(alice, "hosts", `mkdir bin && ln -s "$(command -v pi)" "$(command -v node)" bin`).Exit).To(BeZero())
		claim, err := f.Claim("alice@example.com", "acme/eng")
		Expect(err).NotTo(HaveOccurred())
		mustRun(alice, "PATH=~/bin:$PATH halofy-agent login --consent all --claim "+claim)
	})
	probe := func() map[string]string {
		found := map[string]string{}
		report := runShell(alice, "PATH=~/bin:$PATH halofy-agent doctor --probe --json").Stdout
		for _, finding := range gjson.Get(report, `findings.#(code%"probe.*")#`).Array() {
			found[finding.Get("host").Str] = finding.Get("code").Str
		}
		return found
	}

	It("sees the hooks of each host fire, and archives nothing", func() {
		const fired = "probe.fired"
		Expect(probe()).To(Equal(map[string]string{"claude-code": fired, "codex": fired, "pi": fired}))
		mustRun(alice, "halofy-agent sync")
		Expect(f.Events()).To(BeEmpty())
	})

	It("finds a host that runs no hooks, though they are configured", func() {
		mustRun(alice, `mv bin/pi real && printf '#!/bin/sh\nexec %s --no-extensions "$@"\n' ~/real >bin/pi`)
		mustRun(alice, "chmod +x bin/pi")
		Expect(probe()).To(And(HaveKeyWithValue("pi", "probe.silent"), HaveKeyWithValue("codex", "probe.fired")))
	})
})
