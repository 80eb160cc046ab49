package server_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/protocol/memory"
	"halofy-agent/server/admin"
	"halofy-agent/server/store"
)

type toolInput = map[string]any

// rememberer is an account that calls the memory tools from a host.
type rememberer struct {
	*account
	at   *replica
	host string
}

func (m rememberer) request(tool string, input toolInput) request {
	q := m.at.w.sign(m.key, http.MethodPost, memory.Path, toolInput{
		"jsonrpc": "2.0", "id": 1, "method": "tools/call",
		"params": toolInput{"name": tool, "arguments": input, "_meta": toolInput{memory.HostKey: m.host}},
	})
	q.header.Set("Content-Type", "application/json")
	q.header.Set("Accept", "application/json, text/event-stream")
	return q
}

// call returns a tool's JSON, which has "error" if and only if the call failed.
func (m rememberer) call(tool string, input toolInput) gjson.Result {
	GinkgoHelper()
	reply := m.at.send(m.request(tool, input))
	Expect(reply).To(beOK())
	result := gjson.Parse(gjson.Get(reply.Body, "result.content.0.text").Str)
	Expect(result.Get("error").Exists()).To(Equal(gjson.Get(reply.Body, "result.isError").Bool()), reply.Body)
	return result
}

func (m rememberer) refusal(tool string, input toolInput) string {
	return m.call(tool, input).Get("error").Str
}

func (m rememberer) write(scope, content string) string {
	GinkgoHelper()
	written := m.call(memory.Write, toolInput{"scope": scope, "content": content})
	Expect(written.Get("id").Str).NotTo(BeEmpty(), written.Raw)
	return written.Get("id").Str
}

func (m rememberer) read(id string) (read memory.Memory) {
	GinkgoHelper()
	Expect(json.Unmarshal([]byte(m.call(memory.Read, toolInput{"id": id}).Raw), &read)).To(Succeed())
	return read
}

func (m rememberer) contents(tool string, input toolInput) []string {
	GinkgoHelper()
	found, texts := m.call(tool, input), []string{}
	Expect(found.Get("results").IsArray()).To(BeTrue(), found.Raw)
	for _, text := range found.Get("results.#.content").Array() {
		texts = append(texts, text.Str)
	}
	return texts
}

func (m rememberer) search(query string) []string {
	GinkgoHelper()
	return m.contents(memory.Search, toolInput{"query": query})
}

// RoundTrip signs a client's request.
func (m rememberer) RoundTrip(r *http.Request) (*http.Response, error) {
	var body []byte
	if r.Body != nil {
		body = must(io.ReadAll(r.Body))
	}
	r = r.Clone(r.Context())
	r.Body = io.NopCloser(bytes.NewReader(body))
	maps.Copy(r.Header, m.at.w.sign(m.key, r.Method, memory.Path, body).header)
	return http.DefaultTransport.RoundTrip(r)
}

var _ = onEachDatabase("Memory", func(w *world) {
	var me rememberer
	member := func(email, team string) rememberer {
		w.ctl("people", "add", email, "--team", team)
		return rememberer{w.signIn(email), w.replica, "codex"}
	}
	BeforeEach(func() { me = rememberer{w.signIn(ada), w.replica, "claude-code"} })

	It("is seen in its own namespace and below, and never by a sibling or from above", func() {
		mate, below := member(bo, "acme/eng"), member("cy@example.com", "acme/eng/web")
		sibling, above := member("di@example.com", "acme/engines"), member("ed@example.com", "acme")
		id := me.write("team", "Deploy for team.")
		me.write("user", "Deploy for user.")
		me.write("assistant", "Deploy for assistant.")
		above.write("org", "Deploy for org.")
		elsewhere := rememberer{me.account, w.start(), "codex"}

		Expect(me.search("deploy")).To(HaveLen(4))
		Expect(elsewhere.search("deploy")).To(ConsistOf("Deploy for user.", "Deploy for team.", "Deploy for org."))
		Expect(mate.search("deploy")).To(ConsistOf("Deploy for team.", "Deploy for org."))
		Expect(below.search("deploy")).To(ConsistOf("Deploy for team.", "Deploy for org."))
		for _, other := range []rememberer{sibling, above} {
			Expect(other.search("deploy")).To(ConsistOf("Deploy for org."))
			Expect(other.contents(memory.Assemble, nil)).To(ConsistOf("Deploy for org."))
			Expect(other.call(memory.Count, nil).Raw).NotTo(ContainSubstring(`"acme/eng"`))
			for tool, input := range map[string]toolInput{
				memory.Read: {"id": id}, memory.Forget: {"kind": "memory", "value": id},
				memory.Write: {"scope": "team", "content": "No.", "supersedes": id},
			} {
				Expect(other.refusal(tool, input)).To(HavePrefix("you can see no memory"))
			}
		}

		By("following a change of team at once")
		w.ctl("people", "move", ada, "--team", "acme/engines")
		Expect(me.search("deploy")).To(ConsistOf("Deploy for user.", "Deploy for assistant.", "Deploy for org."))
	})

	It("takes identity from the key, which must be fresh, consented and in force", func() {
		Expect(me.refusal(memory.Search, toolInput{"query": "x", "namespace": "acme"})).To(HavePrefix("identity_from_key"))
		Expect(me.refusal(memory.Write, toolInput{"scope": "org", "content": "x"})).To(HavePrefix("only an administrator"))
		Expect(rememberer{me.account, w.replica, "cursor"}.refusal(memory.Count, nil)).To(ContainSubstring("consent"))
		Expect(rememberer{w.signIn(ada, event.Tools), w.replica, "codex"}.refusal(memory.Count, nil)).
			To(ContainSubstring("consent"))
		once := me.request(memory.Count, nil)
		Expect(w.send(once)).To(beOK())
		Expect(w.send(once)).To(beRefused(protocol.Replayed))
		Expect(w.send(request{http.MethodPost, memory.Path, http.Header{}, once.body})).To(beRefused(protocol.BadSignature))
		Expect(w.post(me.key, protocol.LogoutPath, nil)).To(beOK())
		Expect(w.send(me.request(memory.Count, nil))).To(beRefused(protocol.RevokedKey))
	})

	It("serves a client of Streamable HTTP that signs, in the newest revision and an older one", func(ctx SpecContext) {
		for _, revision := range []string{"2026-07-28", "2025-06-18"} {
			session := must(mcp.NewClient(&mcp.Implementation{Name: "spec"}, nil).Connect(ctx,
				&mcp.StreamableClientTransport{Endpoint: w.url + memory.Path, HTTPClient: &http.Client{Transport: me}},
				&mcp.ClientSessionOptions{ProtocolVersion: revision}))
			Expect(session.InitializeResult().ProtocolVersion).To(Equal(revision))
			Expect(session.ListTools(ctx, nil)).To(HaveField("Tools", HaveLen(7)))
			Expect(session.CallTool(ctx, &mcp.CallToolParams{Name: memory.Count})).
				To(HaveField("Content", ConsistOf(HaveField("Text", ContainSubstring(ada)))))
			Expect(session.Close()).To(Succeed())
		}
	})

	It("merges duplicates, also when they race, and keeps who said so", func() {
		mate, id := member(bo, "acme/eng"), me.write("team", "Staging is in Oslo.")
		var racing sync.WaitGroup
		for range 4 {
			racing.Go(func() {
				defer GinkgoRecover()
				Expect(mate.write("team", "\ufeffstaging is\r\nin  OSLO")).To(Equal(id))
				mate.write("team", "Production is in Bergen.")
			})
		}
		racing.Wait()
		Expect(w.rows("memories")).To(Equal(2))
		Expect(me.read(id).Sources).To(ConsistOf(
			memory.Source{Author: ada, Host: "claude-code", Time: w.now(), Times: 1},
			memory.Source{Author: bo, Host: "codex", Time: w.now(), Times: 4}))
		Expect(me.write("user", "Staging is in Oslo.")).NotTo(Equal(id))
	})

	It("supersedes on a correction, and keeps what was corrected", func() {
		mate, old := member(bo, "acme/eng"), me.write("team", "Releases are on Tuesday.")
		correction := toolInput{"scope": "user", "content": "Releases are on Thursday.", "supersedes": old}
		Expect(mate.refusal(memory.Write, correction)).To(ContainSubstring("same place"))
		correction["scope"] = "team"
		id := mate.call(memory.Write, correction).Get("id").Str

		Expect(me.search("release")).To(Equal([]string{"Releases are on Thursday."}))
		Expect(me.contents(memory.Search, toolInput{"query": "tuesday", "validOnly": false})).To(HaveLen(1))
		Expect(me.read(old)).
			To(And(HaveField("Author", ada), HaveField("SupersededBy", id), HaveField("ValidUntil", w.now())))
		Expect(me.read(id)).To(And(HaveField("Author", bo), HaveField("Supersedes", []string{old})))
		correction["content"] = "Releases are on Friday."
		Expect(me.refusal(memory.Write, correction)).To(ContainSubstring("superseded already"))
		Expect(me.call(memory.Count, nil).Get(`namespaces.#(namespace=="acme/eng").[memories,superseded]`).Raw).
			To(Equal("[1,1]"))
	})

	It("takes a correction of case alone, and a type that a duplicate adds", func() {
		old := me.write("team", "The variable is api_url.")
		correction := toolInput{"scope": "team", "content": "The variable is API_URL.", "supersedes": old}
		id := me.call(memory.Write, correction).Get("id").Str
		Expect(me.search("variable")).To(Equal([]string{"The variable is API_URL."}))
		Expect(me.call(memory.Write, correction).Get("id").Str).To(Equal(id))
		Expect(me.write("team", "the variable is api_url")).To(Equal(id))

		me.call(memory.Write, toolInput{"scope": "team", "content": "The variable is API_URL.", "type": "preference"})
		Expect(me.write("team", "The variable is API_URL.")).To(Equal(id))
		Expect(me.read(id)).To(And(HaveField("Type", memory.Preference), HaveField("Supersedes", []string{old})))
	})

	It("takes no more than a day's worth from one person", func() {
		me.write("user", "The first.")
		must(w.sql().Exec(fmt.Sprintf(`WITH RECURSIVE n (i) AS (SELECT 3 UNION ALL SELECT i + 1 FROM n WHERE i < %d)
			INSERT INTO memories (uid, space, person, team, type, written, ended, digest, terms, sealed)
			SELECT uid || i, space, person, team, type, written, written, digest, '', sealed FROM memories, n`,
			store.MaxMemoriesADay)))
		me.write("user", "The last.")
		Expect(me.refusal(memory.Write, toolInput{"scope": "user", "content": "One more."})).To(ContainSubstring("a day"))
		Expect(w.ctl("audit", "list")).To(ContainSubstring("failed: " + admin.RateLimited))
		member(bo, "acme/eng").write("user", "One more.")
		w.pass(day)
		me.write("user", "One more.")
	})

	It("ranks by the telling words, reads a query as text, and keeps to k and the budget", func() {
		me.write("team", "The billing service needs a VPN.")
		for i := range 10 {
			me.write("team", fmt.Sprint("The service number ", i, " is written in Go."))
		}
		Expect(me.search("Which services need the VPN?")).To(And(HaveLen(8), Satisfy(func(all []string) bool {
			return strings.Contains(all[0], "VPN")
		})))
		for _, query := range []string{`"vpn`, `vpn NOT billing`, `vpn*) & !(x:`, "vpn'; DROP TABLE memories; --\x00"} {
			Expect(me.search(query)).To(HaveLen(1), query)
		}
		Expect(me.search(`*"%`)).To(BeEmpty())
		Expect(me.contents(memory.Search, toolInput{"query": "service", "k": 2, "live": nil})).To(HaveLen(2))
		Expect(me.contents(memory.Search, toolInput{"query": "vpn", "tokenBudget": 3})).To(Equal([]string{"The billing "}))
	})

	It("covers published knowledge and instructions, for as long as they are published", func() {
		dir := GinkgoT().TempDir()
		file := filepath.Join(dir, "oncall.md")
		text := "# On call\n" + strings.Repeat("Stay calm. ", 30) + "\n## Paging\nPage the zookeeper.\n"
		Expect(os.WriteFile(file, []byte(text), 0o600)).To(Succeed())
		w.ctl("knowledge", "publish", file, "--team", "acme/eng")
		w.ctl("instructions", "publish", file, "--team", "acme/eng")
		sibling := member(bo, "acme/sales")

		found := me.call(memory.Search, toolInput{"query": "calm"}).Get("results.0")
		Expect(found.Get("[type,document]").Raw).To(Equal(`["knowledge","oncall.md"]`))
		Expect(me.read(found.Get("next").Str).Content).To(Equal("## Paging\nPage the zookeeper.\n"))
		Expect(me.call(memory.Directives, nil).Raw).To(ContainSubstring("zookeeper"))
		Expect(sibling.search("calm")).To(BeEmpty())
		Expect(sibling.refusal(memory.Read, toolInput{"id": found.Get("id").Str})).NotTo(BeEmpty())
		Expect(sibling.call(memory.Directives, nil).Raw).NotTo(ContainSubstring("zookeeper"))

		w.ctl("knowledge", "withdraw", "oncall.md", "--team", "acme/eng")
		Expect(me.search("calm")).To(BeEmpty())
	})

	It("assembles preferences, and then what concerns the task", func() {
		me.call(memory.Write, toolInput{"scope": "user", "type": "preference", "content": "Use tabs."})
		me.write("team", "The cache is Redis.")
		me.write("team", "Lunch is at noon.")
		Expect(me.contents(memory.Assemble, toolInput{"taskHint": "fix the cache"})).
			To(Equal([]string{"Use tabs.", "The cache is Redis."}))
		Expect(me.contents(memory.Assemble, nil)).To(Equal([]string{"Use tabs.", "Lunch is at noon.", "The cache is Redis."}))
	})

	It("refuses bad arguments by name, and stores nothing", func() {
		for cause, input := range map[string]toolInput{
			"content":    {"scope": "user"},
			"scope":      {"scope": "world", "content": "x"},
			"is empty":   {"scope": "user", "content": " \n"},
			"over 16000": {"scope": "user", "content": strings.Repeat("x", memory.MaxContent+1)},
			"eventTime":  {"scope": "user", "content": "x", "eventTime": "yesterday"},
			`"contents"`: {"scope": "user", "contents": "x"},
		} {
			Expect(me.refusal(memory.Write, input)).To(ContainSubstring(cause))
		}
		Expect(me.refusal(memory.Search, toolInput{"query": "x", "k": 0})).To(Equal("k must be from 1 to 50"))
		Expect(w.rows("memories")).To(BeZero())
	})

	It("lets an author forget their own, and only an administrator more", func() {
		mate, id := member(bo, "acme/eng"), me.write("team", "Initech pays late.")
		forget := func(by rememberer, kind, value string) string {
			return by.call(memory.Forget, toolInput{"kind": kind, "value": value}).Raw
		}
		for kind, value := range map[string]string{"memory": id, "actor": ada, "entity": "Initech", "namespace": "acme/eng"} {
			Expect(forget(mate, kind, value)).To(ContainSubstring("only an administrator"))
		}
		Expect(forget(me, "memory", id)).To(Equal(`{"forgotten":1}`))

		w.ctl("roles", "set", bo, "admin")
		for _, content := range []string{"Globex Corp pays late.", "The corps of Globex Corps.", "A third."} {
			me.write("team", content)
		}
		me.write("user", "Globex Corp is my client.")
		mate.write("team", "A fourth.")
		Expect(forget(mate, "entity", "globex corp")).To(Equal(`{"forgotten":1}`))
		Expect(forget(mate, "actor", ada)).To(Equal(`{"forgotten":2}`))
		Expect(forget(mate, "namespace", "acme/eng")).To(Equal(`{"forgotten":1}`))
		Expect(me.search("globex initech third fourth")).To(Equal([]string{"Globex Corp is my client."}))
	})

	It("audits every outcome, and neither the log nor the tables hold a word of it", func() {
		id := me.write("team", "The okapi is a codename.")
		me.search("okapi")
		me.search("quagga")
		me.read(id)
		me.refusal(memory.Read, toolInput{"id": "quagga"})
		me.refusal(memory.Write, toolInput{"scope": "quagga", "content": "quagga"})
		Expect(w.send(me.request("quagga", nil))).To(say("unknown tool"))

		log := w.ctl("audit", "list")
		Expect(log).To(MatchRegexp(`(?s)memory.write +` + id + ` +stored.*memory.search +.*found ` + id +
			`.*memory.search .*miss.*memory.read +` + id +
			`.*memory.read .*not_found.*memory.write .*invalid_request.*memory.unknown`))
		var terms, sealed string
		Expect(w.sql().QueryRow(`SELECT terms, sealed FROM memories`).Scan(&terms, &sealed)).To(Succeed())
		Expect(log + terms + sealed + string(w.log.Contents())).
			NotTo(Or(ContainSubstring("okapi"), ContainSubstring("quagga")))
	})

	It("goes with its author, index and all, unless a legal hold keeps it", func() {
		mate, id := member(bo, "acme/eng"), me.write("team", "The okapi is mine.")
		mate.write("team", "The okapi is mine.")
		kept := mate.write("team", "The quagga is Bo's.")
		me.write("team", "The quagga is Bo's.")
		w.ctl("holds", "place", "case-1", ada)
		Expect(me.refusal(memory.Forget, toolInput{"kind": "memory", "value": id})).To(ContainSubstring("must keep"))
		Expect(report[admin.MemoriesRemoved](w, "memory", "remove", id, "--apply")).To(HaveField("Held", 1))
		w.ctl("holds", "release", "case-1", "--apply")

		w.ctl("people", "erase", ada, "--apply")
		Expect(mate.search("okapi quagga")).To(Equal([]string{"The quagga is Bo's."}))
		Expect(mate.read(kept).Sources).To(ConsistOf(HaveField("Author", bo)))
		Expect(w.rows("memories_index")).To(Equal(1))
	})

	It("hands a session over only to its person, on its device, and without what policy refused", func() {
		work := func(id string, change func(*event.Event)) event.Event {
			w.pass(time.Second)
			e := w.prompt(id)
			e.Content.Project = "/src/app/sub"
			change(&e)
			return e
		}
		edit := func(file string, outcome event.Outcome) event.Event {
			return work(file, func(e *event.Event) {
				e.Type, e.Tool = event.ToolCall, &event.Tool{Name: "apply_patch", Kind: event.Write}
				e.Receipt, e.Content.Text = &event.Receipt{Outcome: outcome}, ""
				e.Content.Input = must(json.Marshal(toolInput{"command": "*** Begin Patch\n*** Add File: " + file + "\n"}))
			})
		}
		Expect(w.upload(me.account, work("task", func(*event.Event) {}), edit("a.go", event.Allow), edit("b.go", event.Deny),
			work("later", func(e *event.Event) { e.Session, e.Content.Project = "s2", "/src/application" }),
		)).To(HaveEach(protocol.Accepted))
		ask := func(a *account) protocol.Handoff {
			return as[protocol.Handoff](w.post(a.key, protocol.HandoffPath,
				protocol.HandoffQuery{Consent: a.SignIn.Consent, Folders: []string{"/src/app"}, Below: true}))
		}
		Expect(ask(me.account)).To(And(HaveField("Task", "words of task"), HaveField("Changed", []string{"a.go"})))
		Expect(ask(w.signIn(ada))).To(BeZero())
		Expect(ask(member(bo, "acme/eng").account)).To(BeZero())
		w.pass(31 * day)
		Expect(ask(me.account)).To(BeZero())
	})

	It("is listed and removed by an administrator, after a preview", func() {
		id := me.write("team", "Wrong \x1b[2J fact.")
		member(bo, "acme/sales").write("team", "Another.")
		Expect(w.ctl("memory", "list", "--team", "acme/eng")).
			To(And(ContainSubstring("Wrong"), Not(ContainSubstring("\x1b")), Not(ContainSubstring("Another"))))
		Expect(w.rows("views")).To(Equal(1))
		Expect(w.try("memory", "remove")).To(exit(2, "ids"))
		Expect(w.try("memory", "remove", id, "mem_other", "--apply")).To(exit(1, "none was removed"))
		Expect(w.ctl("memory", "remove", id)).To(ContainSubstring("would be removed: 1"))
		Expect(me.search("wrong")).To(HaveLen(1))
		Expect(report[admin.MemoriesRemoved](w, "memory", "remove", "--person", ada, "--apply")).
			To(Equal(admin.MemoriesRemoved{Applied: true, Removed: 1}))
		Expect(me.search("wrong")).To(BeEmpty())
		Expect(w.rows("memories")).To(Equal(1))
	})
})
