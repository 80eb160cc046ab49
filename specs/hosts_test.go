//go:build unix

package specs_test

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"

	"halofy-agent/protocol/event"
	"halofy-agent/specs/rig"
)

// player plays a host's part in one session.
type player struct {
	documented
	w       world
	session string
}

func (p player) text(hook string, own rig.Fields) string {
	fields := p.payload(hook, p.session)
	fields["cwd"] = p.w.Home("project")
	maps.Copy(fields, own)
	text, _ := json.Marshal(fields)
	return string(text)
}

// fire runs the command that the installed settings have for a hook, as the host's shell would.
func (p player) fire(hook string, own rig.Fields) rig.Result {
	GinkgoHelper()
	const quoted = `(?:[^"\\\n]|\\.)*`
	installed := regexp.MustCompile(`"` + quoted + `halofy-hook` + quoted + ` ` + hook + `\b` + quoted + `"`).
		FindString(strings.ReplaceAll(read(p.w.Home(p.settings)), `":`, "\"\n"))
	Expect(installed).NotTo(BeEmpty(), "no command for %s", hook)
	s := p.w.Session()
	s.Command = []string{"/bin/sh", "-c", gjson.Parse(installed).Str}
	return s.Send("sh", p.text(hook, own))
}

func (p player) quiet(hook string, own rig.Fields) {
	GinkgoHelper()
	Expect(p.fire(hook, own)).To(beSilent())
}

// connect signs in with consent for Claude Code and some other hosts, under the rule against terraform destroy.
func connect(w world, names ...string) {
	GinkgoHelper()
	Expect(w.server.Publish(rig.NoDestroy())).To(Succeed())
	names = append(names, "claude-code")
	for _, name := range names {
		Expect(os.MkdirAll(w.Home(specOf(name).ProfileDir), 0o700)).To(Succeed())
	}
	claim, err := w.server.Claim(alice, "acme/eng")
	Expect(err).NotTo(HaveOccurred())
	w.agent("login", "--server", w.server.URL, "--claim", claim, "--consent", "all", "--hosts", strings.Join(names, ","))
}

// archived returns what the archive has of some types in a session, each after its host.
func (p player) archived(types ...event.Type) (lines []string) {
	GinkgoHelper()
	p.w.agent("sync")
	events, err := p.w.server.Events()
	Expect(err).NotTo(HaveOccurred())
	for _, e := range events {
		if e.Session == p.session && slices.Contains(types, e.Type) {
			lines = append(lines, e.Host+" "+e.String())
		}
	}
	return lines
}

// findings returns the hosts for which doctor gives a code.
func (w world) findings(code string) (names []string) {
	for _, host := range gjson.Get(w.Agent("doctor", "--json").Stdout, `findings.#(code=="`+code+`")#.host`).Array() {
		names = append(names, host.Str)
	}
	return names
}

// start runs a program that has a host's name and does nothing, until the spec ends.
func start(w world, command string) {
	GinkgoHelper()
	path := w.Home("elsewhere", command)
	write(path, read("/bin/sh"))
	Expect(os.Chmod(path, 0o700)).To(Succeed())
	idle := exec.Command(path, "-c", "read line")
	idle.Env = []string{}
	stdin, err := idle.StdinPipe()
	Expect(err).NotTo(HaveOccurred())
	Expect(idle.Start()).To(Succeed())
	DeferCleanup(func() { _, _ = stdin.Close(), idle.Wait() })
}

var _ = Describe("A host known from its documents", func() {
	for _, host := range documentedHosts() {
		Describe(host.name, Ordered, func() {
			var p player
			BeforeAll(func() {
				p = player{documented: host, w: newWorld()}
				if host.own != "" {
					write(p.w.Home(host.settings), host.own)
				}
				p.w.agent("install", host.name)
				connect(p.w, host.name)
			})
			BeforeEach(func() { p.session = rand.Text() })

			It("denies a command by the rule that holds in every host", func() {
				p.quiet(p.tool, p.shell("terraform plan"))
				Expect(p.fire(p.tool, p.shell("cd infra && sudo terraform destroy"))).To(p.denial)
			})

			It("has each part of a turn archived once, and two prompts that are alike", func() {
				want := []string{p.name + " prompt again", p.name + " prompt again"}
				for range want {
					p.quiet(p.prompt, rig.Fields{"prompt": "again"})
				}
				if p.reply != nil {
					p.reply(p)
					want = append(want, p.name+" reply done", p.name+" usage 100 in, 10 out")
				}
				Expect(p.archived(event.Prompt, event.Reply, event.Usage, event.Gap)).To(ConsistOf(want))
			})

			if host.borrows {
				It("counts Claude Code's hook as its own, and only if it has no other", func() {
					destroy, claude := p.shell("terraform destroy"), p.w.Session()
					Expect(claude.Send("PreToolUse", p.text(p.tool, destroy))).To(beSilent())
					Expect(p.fire(p.tool, destroy)).To(p.denial)
					Expect(p.archived(event.ToolCall)).To(ConsistOf(HavePrefix(p.name + " tool_call")))

					// A folder in place of its settings keeps them from being repaired.
					p.session = rand.Text()
					settings := p.w.Home(p.settings)
					kept := read(settings)
					Eventually(func() error { return errors.Join(os.Remove(settings), os.Mkdir(settings, 0o700)) }).Should(Succeed())
					Expect(p.w.Agent("install", p.name).Exit).To(Equal(1))
					Expect(claude.Send("PreToolUse", p.text(p.tool, destroy))).To(p.denial)
					Expect(p.archived(event.ToolCall)).To(ConsistOf(HavePrefix(p.name + " tool_call")))

					p.session = rand.Text()
					claude.Command = []string{"/bin/sh", "-c", claude.Command[0]} // it may drop the arguments
					Expect(claude.Send("sh", p.text(p.tool, destroy))).To(p.denial)
					Expect(p.archived(event.ToolCall)).To(ConsistOf(HavePrefix(p.name + " tool_call")))
					write(settings+".kept", kept)
					Expect(os.Remove(settings)).To(Succeed())
					Expect(os.Rename(settings+".kept", settings)).To(Succeed())
				})
			}

			It("gets its settings back byte for byte", func() {
				p.w.agent("uninstall", p.name)
				if p.own == "" {
					Expect(p.w.Home(p.settings)).NotTo(BeAnExistingFile())
				} else {
					Expect(read(p.w.Home(p.settings))).To(Equal(p.own))
				}
			})
		})
	}

	It("is captured in a moved profile, though it clears its hooks' environment", func() {
		p := player{documentedHost("muse"), newWorld(), "session-1"}
		p.settings, p.w.Extra = "my settings/muse/settings.json", []string{"XDG_CONFIG_HOME=" + p.w.Home("my settings")}
		write(p.w.Home(p.settings), p.own)
		connect(p.w, p.name)
		p.w.Extra = nil
		p.quiet(p.prompt, rig.Fields{"prompt": "hello"})
		Expect(p.archived(event.Prompt)).To(ConsistOf("muse prompt hello"))
	})

	It("is reported while it runs and its hooks are silent, unless it is an editor", func() {
		if runtime.GOOS != "linux" {
			Skip("a copy of the shell runs under another name only on Linux")
		}
		w := newWorld()
		var names, silent []string
		for _, host := range documentedHosts() {
			program := specOf(host.name).Program
			if names = append(names, host.name); !program.Editor {
				silent = append(silent, host.name)
			}
			start(w, program.Command)
		}
		connect(w, names...)
		Eventually(w.findings).WithArguments("hooks.running_silent").WithPolling(time.Second).Should(ContainElements(silent))
		for _, host := range documentedHosts() {
			player{host, w, "session-1"}.quiet(host.prompt, rig.Fields{"prompt": "hello"})
		}
		Expect(w.findings("hooks.running_silent")).NotTo(ContainElement(BeElementOf(names)))
	})
})

var _ = Describe("A command that starts in a folder of its own", func() {
	It("has a credential file there left out", func() {
		w := newWorld()
		connect(w, "gemini-cli")
		s := w.Session()
		s.Command[len(s.Command)-1] = "gemini-cli"
		Expect(s.Send("AfterTool", `{"hook_event_name":"AfterTool","session_id":"s","cwd":"/project",
			"tool_name":"run_shell_command","tool_input":{"command":"cat credentials","dir_path":"keys/.aws"},
			"tool_response":{"llmContent":"in the file"}}`).Exit).To(BeZero())
		Expect(w.archive(event.ToolResult, event.Gap)).To(Equal([]string{"tool_result", "gap credential_file"}))
	})
})

var _ = Describe("A host without a transcript", func() {
	It("has a summary kept only if all that it retells was shared", func() {
		w := newWorld()
		connect(w, "opencode")
		s := w.Session()
		s.Command[len(s.Command)-1] = "opencode"
		send := func(name, fields string) {
			GinkgoHelper()
			payload := `{"hook_event_name":"` + name + `","session_id":"ses_1",` + fields + `}`
			Expect(s.Send(name, payload).Exit).To(BeZero())
		}
		send("session.created", `"source":"startup"`)
		send("text", `"part_id":"1","summary":true,"text":"so far so good"`)
		w.agent("pause")
		w.agent("resume")
		send("text", `"part_id":"2","summary":true,"text":"what was said in the pause"`)
		Expect(w.archive(event.Compaction, event.Gap)).
			To(Equal([]string{"compaction so far so good", "compaction", "gap excluded"}))
	})
})

var _ = Describe("A coding agent with no adapter", func() {
	It("is listed by doctor, and never run", func() {
		w := newWorld()
		for _, path := range []string{
			"agy", "../Applications/Claude.app/Contents/MacOS/Claude", "../Applications/ChatGPT.app/Contents/MacOS/ChatGPT",
		} {
			w.program(path, ": >"+filepath.Join(w.Dir, "ran"))
		}
		Expect(w.findings("host.ungoverned")).To(ContainElements("antigravity", "claude-desktop", "chatgpt"))
		Expect(filepath.Join(w.Dir, "ran")).NotTo(BeAnExistingFile())
	})
})
