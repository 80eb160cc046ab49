//go:build unix

package specs_test

import (
	"context"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"

	"halofy-agent/hosts/all"
	"halofy-agent/protocol/memory"
	"halofy-agent/specs/rig"
)

func (w world) proxy(folder string, args ...string) rig.Proxy {
	GinkgoHelper()
	Expect(os.MkdirAll(w.Home(folder), 0o700)).To(Succeed())
	proxy, err := w.Proxy(w.Home(folder), args...)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(proxy.Close)
	return proxy
}

func refusalOf(proxy rig.Proxy, tool string, arguments rig.Fields) error {
	_, err := proxy.Call(tool, arguments)
	return err
}

func noteOf(content string) rig.Fields { return rig.Fields{"scope": "team", "content": content} }

var _ = Describe("The memory tools", func() {
	It("are listed whatever else is down, and say in plain words why a call cannot be made", func() {
		w := newWorld()
		w.Kill()
		proxy := w.proxy("project", "--host", "claude-code")
		Expect(proxy.ListTools(context.Background(), nil)).To(HaveField("Tools", HaveLen(8)))
		Expect(proxy.InitializeResult().Instructions).To(BeEmpty())
		refusedFor := func(reason string) {
			GinkgoHelper()
			Expect(refusalOf(proxy, memory.Write, noteOf("Unsent."))).To(MatchError(ContainSubstring(reason)))
		}
		refusedFor("service is not running")

		Expect(w.Start()).To(Succeed())
		refusedFor("not signed in")
		for _, consent := range []string{"delivery,prompts", "tools,prompts"} {
			Expect(w.Login(w.server, alice, consent)).To(Succeed())
			refusedFor("consent to `delivery` and `tools`")
		}
		Expect(w.Login(w.server, alice, "all")).To(Succeed())
		w.agent("pause")
		refusedFor("paused")
		w.agent("resume")
		w.server.Stop()
		refusedFor("cannot reach")

		Expect(w.server.Start()).To(Succeed())
		Expect(proxy.Call(memory.Write, noteOf("Sent."))).To(ContainSubstring(`"namespace":"acme/eng"`))
		Expect(gjson.Get(w.ctl("memory", "list", "--json"), "#.content").Raw).To(Equal(`["Sent."]`))
	})

	It("send only what the archive could have: redacted, and from no folder that is kept back", func() {
		w := signedIn("all")
		proxy, token := w.proxy("project", "--host", "claude-code"), "ghp_"+strings.Repeat("aZ3kQ9xB7mW2", 3)
		id, err := proxy.Call(memory.Write, rig.Fields{"scope": "user", "content": "CI uses " + token, "session": "s1"})
		Expect(err).NotTo(HaveOccurred())
		Expect(proxy.Call(memory.Read, rig.Fields{"id": gjson.Get(id, "id").Str})).
			To(And(ContainSubstring("CI uses [REDACTED:"), Not(ContainSubstring(token)), ContainSubstring(`"session":"s1"`)))
		Expect(w.proxy("project").Call(memory.Search, rig.Fields{"query": "CI", "tokenBudget": 12345})).
			To(ContainSubstring("CI uses"))

		private := w.proxy("private", "--host", "claude-code")
		w.agent("exclude", w.Home("private"))
		Expect(refusalOf(private, memory.Search, rig.Fields{"query": "x"})).To(MatchError(ContainSubstring("excluded")))

		By("going by the hook's folder, where one proxy serves several projects")
		Expect(w.Session().Hook("PreToolUse", rig.Fields{
			"cwd": w.Home("private"), "tool_name": "mcp__halofy__mem_write", "tool_input": noteOf("Private."),
		})).To(beSilent())
		Expect(refusalOf(proxy, memory.Write, noteOf("Private."))).To(MatchError(ContainSubstring("excluded")))

		By("saving nothing from a session that has read from there")
		reader := w.Session()
		Expect(reader.Tool("Read", rig.Fields{"file_path": w.Home("private", "plan")}, "Secret plan.")).To(beSilent())
		Expect(reader.Tool("mcp__halofy__mem_write", noteOf("Retold."), "")).To(beSilent())
		Expect(refusalOf(proxy, memory.Write, noteOf("Retold."))).To(MatchError(ContainSubstring("excluded")))

		By("keeping to the capture level")
		const metadataOnly = "package halofy.privacy\n\ncapture := \"metadata\"\n"
		Expect(w.server.Publish(map[string]string{"privacy.rego": metadataOnly})).To(Succeed())
		w.agent("sync")
		Expect(refusalOf(proxy, memory.Write, noteOf("Withheld."))).To(MatchError(ContainSubstring("policy")))
		Expect(gjson.Get(w.ctl("memory", "list", "--json"), "#").Int()).To(BeEquivalentTo(1))
	})

	It("are registered at sign-in beside the person's servers, and go at uninstall and logout", func() {
		w, own := newWorld(), "{\r\n  \"mcpServers\": {\"notes\": {\"command\": \"notes\"}}\r\n}\r\n"
		settings := w.Home(".claude.json")
		write(settings, own)
		Expect(w.Login(w.server, alice, "all")).To(Succeed())
		registered := func() string { return gjson.Get(read(settings), "mcpServers.halofy.args|@ugly").Raw }
		Expect(registered()).To(Equal(`["mcp","--host","claude-code","--home","` + w.State() + `"]`))

		By("answering a script that pipes its calls in and closes")
		Expect(w.Type(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2024-11-05"}}
			{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"mem_stats"}}`+"\n", "mcp")).
			To(And(HaveField("Exit", 0), HaveField("Stdout", ContainSubstring(alice))))

		w.agent("uninstall", "claude-code")
		Expect(read(settings)).To(Equal(own))
		w.agent("install", "claude-code")
		Expect(registered()).NotTo(BeEmpty())
		w.agent("logout")
		Expect(read(settings)).To(Equal(own))
	})
})

var _ = It("Every host is given the memory tools, and uninstalling leaves no file behind", func() {
	w := newWorld()
	claim, err := w.server.Claim(alice, "acme/eng")
	Expect(err).NotTo(HaveOccurred())
	w.agent("login", "--server", w.server.URL, "--claim", claim, "--consent", "all", "--hosts", "all")
	settings := func(text string) (found []string) {
		Expect(filepath.WalkDir(w.Home(), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && strings.Contains(read(path), text) {
				found = append(found, path)
			}
			return err
		})).To(Succeed())
		return found
	}
	Expect(settings("--host")).To(HaveLen(len(all.Names())))
	w.agent("uninstall", "all")
	Expect(settings("")).To(BeEmpty())
})

var _ = Describe("A handoff", func() {
	It("tells another host the last shared task, its files and git's state, and nothing else", func() {
		w := signedIn("all")
		Expect(os.MkdirAll(w.Home(".codex"), 0o700)).To(Succeed())
		claim := w.ctl("claims", "new", alice)
		w.agent("login", "--server", w.server.URL, "--claim", claim, "--consent", "all", "--hosts", "claude-code,codex")
		git, err := exec.LookPath("git")
		Expect(err).NotTo(HaveOccurred())
		w.program("git", `exec '`+git+`' "$@"`)
		start := exec.Command(git, "init", "--initial-branch=retry", w.Home("project"))
		start.Env = w.Env()
		Expect(start.Run()).To(Succeed())
		write(w.Home("project", "retry.go"), "package retry\n")

		s := w.Session()
		Expect(s.Prompt("Add retries.")).To(beSilent())
		Expect(s.Tool("Write", rig.Fields{"file_path": w.Home("project", "retry.go"), "content": "x"}, "ok")).To(beSilent())
		Expect(s.Bash("terraform destroy", "")).To(deny("pipeline"))
		turn(s, "Now with a backoff.", "Half done.")
		Expect(s.Prompt("<task-notification>\n<status>completed</status>\n</task-notification>")).To(beSilent())
		w.agent("pause")
		Expect(s.Prompt("Said in a pause.")).To(beSilent())
		Expect(w.Agent("handoff", w.Home("project"))).To(fail(1, "paused"))
		w.agent("resume")
		Expect(w.Session().Hook("UserPromptSubmit", rig.Fields{"prompt": "Elsewhere.", "cwd": w.Home("project2")})).
			To(beSilent())

		codex := w.proxy("project/sub", "--host", "codex")
		text, err := codex.Call(memory.Handoff, nil)
		Expect(err).NotTo(HaveOccurred())
		const parts = `[from.host,from.session,task,earlierPrompts,lastReply,filesChanged,git.branch,git.changes]`
		Expect(gjson.Get(text, parts).Value()).
			To(HaveExactElements("claude-code", s.ID, "Now with a backoff.", ConsistOf("Add retries."), "Half done.",
				ConsistOf(w.Home("project", "retry.go")), "retry", ConsistOf("?? retry.go")))
		Expect(text).To(And(ContainSubstring("no grant"), Not(ContainSubstring("terraform"))))
		Expect(w.agent("handoff", w.Home("project"))).
			To(MatchRegexp(`(?s)^From Claude Code, session ` + s.ID + `.*Last task:\n  Now with a backoff.*\?\? retry.go`))
		Expect(w.proxy("project", "--host", "claude-code").Call(memory.Handoff, nil)).To(ContainSubstring("No session"))
		Expect(w.ctl("audit", "list")).To(ContainSubstring("from claude-code session " + s.ID))

		By("leaving out what has been withdrawn or excluded since")
		w.agent("consent", "prompts,delivery")
		Expect(w.agent("handoff", w.Home("project"))).To(And(ContainSubstring("backoff"), Not(MatchRegexp("Half|Files"))))
		w.agent("exclude", w.Home("project"))
		Expect(w.Agent("handoff", w.Home("project"))).To(fail(1, "excluded"))

		By("telling the next person in this account nothing")
		Expect(w.Login(w.server, "bob@example.com", "all")).To(Succeed())
		Expect(os.Mkdir(w.Home("project2"), 0o700)).To(Succeed())
		Expect(w.agent("handoff", w.Home("project2"))).To(HavePrefix("No session"))
	})
})
