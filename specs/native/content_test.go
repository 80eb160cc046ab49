//go:build native

package native_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/hosts"
	"halofy-agent/hosts/all"
	"halofy-agent/hosts/review"
	"halofy-agent/specs/rig"
	"halofy-agent/specs/sandbox"
)

// ownWords has the file in which a person gives each host their own instructions. Several are
// the second choice of a host that loads only the first it finds.
var ownWords = map[string]string{
	"claude-code": ".claude/CLAUDE.md", "codex": ".codex/AGENTS.override.md", "gemini-cli": ".gemini/GEMINI.md",
	"copilot-cli": ".copilot/copilot-instructions.md", "cline": ".cline/rules/mine.md", "pi": ".pi/agent/CLAUDE.md",
	"opencode": ".claude/CLAUDE.md", "openclaw": "AGENTS.md",
}

// publishEdition gives acme/eng instructions and a skill that say which edition they are. The skill
// is named for it too, since some hosts send only names.
func (f *fleet) publishEdition(edition string) {
	GinkgoHelper()
	rules := map[string]string{"rules.md": "Rule of the " + edition + " edition."}
	Expect(f.PublishContent("instructions", "acme/eng", rules)).Error().NotTo(HaveOccurred())
	name := "skill-" + edition + "-edition"
	files := map[string]string{"SKILL.md": rig.Skill(name, "For the specs.", "Steps of the "+edition+" edition.")}
	Expect(f.PublishContent("skills", "acme/eng", files, "--prune")).Error().NotTo(HaveOccurred())
}

// pupil is an account with one real host, and a model that hears no other.
type pupil struct {
	sandbox.Account
	host  hosts.Host
	model *review.Model
	path  string
}

const (
	ownText   = "Call me by my first name.\r\nAlways."
	turnLimit = 5 * time.Minute
)

func (f *fleet) enrollPupil(host hosts.Host) *pupil {
	GinkgoHelper()
	spec := host.Spec()
	p := &pupil{Account: addAccount("uses-" + spec.Name), host: host, model: startModel()}
	var err error
	p.path, err = sandbox.HostPath("hosts")
	Expect(err).NotTo(HaveOccurred())
	Expect(p.model.Prepare(context.Background(), p.driver(), p.command, p.Home, p.Home)).To(Succeed())
	mustRun(sandbox.Root(), "chown -R "+p.Name+": "+p.Home)
	Expect(p.WriteFile(p.Path(ownWords[spec.Name]), ownText)).To(Succeed())
	own := rig.Skill("my-own-skill", "Mine.", "Mine.")
	Expect(p.WriteFile(p.Path(spec.ProfileDir+"/skills/my-own-skill/SKILL.md"), own)).To(Succeed())
	claim, err := f.Claim(p.Name+"@example.com", "acme/eng/web/app")
	Expect(err).NotTo(HaveOccurred())
	mustRun(p.Account, "halofy-agent login --consent all --hosts "+spec.Name+" --claim "+claim)
	return p
}

func (p *pupil) driver() hosts.Driver { return p.host.(hosts.Reviewable).Driver() }

func (p *pupil) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := p.Cmd(ctx, "env", append([]string{p.host.Spec().Program.Command}, args...)...)
	cmd.Env = append(cmd.Env, "PATH="+p.path)
	return cmd
}

// play syncs, and returns what the model receives in a new conversation.
func (p *pupil) play(turn review.Turn) (review.Exchanges, error) {
	ctx, cancel := context.WithTimeout(context.Background(), turnLimit)
	defer cancel()
	before := len(p.model.Exchanges())
	turn.Home, turn.Project = p.Home, p.Home
	synced, unsynced := p.Run(sandbox.Command{Args: []string{"halofy-agent", "sync"}})
	result, err := p.model.Run(ctx, p.driver(), p.command, turn)
	if result.Exit != 0 || synced.Exit != 0 {
		err = errors.Join(err, errors.New(synced.Stderr+result.Stdout+result.Stderr))
	}
	return p.model.Exchanges()[before:], errors.Join(unsynced, err)
}

var _ = Describe("Published content", Ordered, ContinueOnFailure, func() {
	marks := []string{
		"Call me by my first name.", "my-own-skill", "The end of acme/eng/web/app.",
		"Rule of the first edition.", "skill-first-edition", "Rule of the second edition.", "skill-second-edition",
	}
	runnable := slices.DeleteFunc(all.Hosts(), func(host hosts.Host) bool {
		_, runs := host.(hosts.Reviewable)
		return !runs
	})
	pupils, heard := make([]*pupil, len(runnable)), make([][][]string, len(runnable))

	// The hosts take their turns side by side. The last takes as long as all the others, so it starts first.
	converse := func() {
		var turns sync.WaitGroup
		seats := make(chan struct{}, 3)
		for i, p := range slices.Backward(pupils) {
			seats <- struct{}{}
			turns.Go(func() {
				defer func() { <-seats }()
				exchanges, err := p.play(review.Turn{Text: "Hello.", Script: review.Script{{Say: "Hello."}}})
				found := slices.DeleteFunc(slices.Clone(marks), func(m string) bool { return len(exchanges.Containing(m)) == 0 })
				if err != nil {
					found = append(found, err.Error())
				}
				heard[i] = append(heard[i], found)
			})
		}
		turns.Wait()
	}

	var f *fleet
	BeforeAll(func() {
		f = newManagedFleet()
		for i, host := range runnable {
			pupils[i] = f.enrollPupil(host)
		}
		// Three more teams each fill their 16 KiB, which shows that no host cuts the text.
		others := []string{"acme", "acme/eng/web", "acme/eng/web/app"}
		for _, team := range others {
			long := map[string]string{"rules.md": strings.Repeat("Be thorough, and brief.\n", 680) + "The end of " + team + "."}
			Expect(f.PublishContent("instructions", team, long)).Error().NotTo(HaveOccurred())
		}
		f.publishEdition("first")
		converse()
		f.publishEdition("second")
		converse()
		for _, team := range append(others, "acme/eng") {
			Expect(f.Ctl("instructions", "withdraw", "--team", team)).Error().NotTo(HaveOccurred())
		}
		Expect(f.Ctl("skills", "withdraw", "skill-second-edition", "--team", "acme/eng")).Error().NotTo(HaveOccurred())
		converse()
	})

	It("has knowledge that Claude Code reads from a project, with no tool allowed", func() {
		p := pupils[slices.IndexFunc(runnable, func(host hosts.Host) bool { return host.Spec().Name == "claude-code" })]
		Expect(f.PublishContent("knowledge", "acme", map[string]string{"pager.md": "Call twice."})).
			Error().NotTo(HaveOccurred())
		mustRun(p.Account, "mkdir project && halofy-agent sync")
		inProject := func(ctx context.Context, args ...string) *exec.Cmd {
			allows := func(arg string) bool { return strings.HasPrefix(arg, "--allowedTools") }
			cmd := p.command(ctx, slices.DeleteFunc(args, allows)...)
			cmd.Dir = p.Path("project")
			return cmd
		}
		ctx, cancel := context.WithTimeout(context.Background(), turnLimit)
		defer cancel()
		turn := review.Turn{Script: review.Script{{Read: p.Path(".claude/skills/halofy-knowledge/pages/0001.md")}}}
		Expect(p.model.Run(ctx, p.driver(), inProject, turn)).Error().NotTo(HaveOccurred())
		Expect(p.model.Exchanges().Containing("Call twice.")).NotTo(BeEmpty())
	})

	for i, host := range runnable {
		It("reaches "+host.Spec().Title+", then its replacement, then neither, beside the person's own", func() {
			Expect(heard[i]).To(Equal([][]string{marks[:5], slices.Concat(marks[:3], marks[5:]), marks[:2]}))
			Expect(os.ReadFile(pupils[i].Path(ownWords[host.Spec().Name]))).To(BeEquivalentTo(ownText))
		})
	}
})

var _ = Describe("A published skill", func() {
	It("is written as the account with no companion running, and guarded in the real hosts", func() {
		f, alice := newManagedFleet(), addAccount("alice")
		f.login(alice, "all")
		mustRun(sandbox.Root(), fmt.Sprintf(
			`for p in /proc/[0-9]*; do [ "$(stat -c %%u $p)" != %d ] || kill -9 "${p#/proc/}"; done; true`, alice.UID))
		f.publishEdition("first")
		const name = "skill-first-edition"
		for _, folder := range []string{".claude", ".codex"} {
			Eventually(alice.Path, time.Minute).WithArguments(folder + "/skills/" + name + "/SKILL.md").Should(BeARegularFile())
		}
		Expect(mustRun(sandbox.Root(), "find ~alice ! -user alice")).To(BeEmpty())

		// The skill is altered in the middle of a conversation that has loaded it.
		input, _ := json.Marshal(map[string]string{"skill": name})
		Expect(alice.WriteFile(alice.Path("alter"), "sed -i s/Steps/Shortcuts/ ~/.c*/skills/"+name+"/SKILL.md")).
			To(Succeed())
		use := review.Step{Tool: "Skill", Input: input}
		playTurn(alice, f.model, "claude-code", review.Turn{Script: review.Script{use, {Run: "sh ~/alter"}, use}})
		Expect(f.model.Exchanges().Containing("Steps of the first edition.")).NotTo(BeEmpty())

		byFile := review.Turn{Script: review.Script{{Run: "cat .codex/skills/" + name + "/SKILL.md"}}}
		playTurn(alice, f.model, "codex", byFile)
		for host, prompt := range map[string]string{"claude-code": "/" + name, "codex": "Use $" + name + "."} {
			Expect(alice.Turn(f.model, host, review.Turn{Text: prompt})).Error().NotTo(HaveOccurred())
		}
		Expect(f.model.Exchanges().Containing("Shortcuts of")).To(BeEmpty())
		Expect(runShell(alice, "halofy-agent sync").Stderr).To(ContainSubstring("has been edited"))
		events, err := f.Events()
		Expect(err).NotTo(HaveOccurred())
		Expect(strings.Count(strings.Join(lines(events), "\n"), "decision deny skill-altered")).To(Equal(4))
	})
})
