package conformance_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/hosts"
	"halofy-agent/protocol/event"
)

// recorded returns the payloads of the versions that match a pattern.
func recorded(host hosts.Host, version string) [][]byte {
	GinkgoHelper()
	payloads := payloadsIn(host, version, "hooks*.jsonl")
	Expect(payloads).NotTo(BeEmpty(), "%s has no recordings of version %s", host.Spec().Name, version)
	return payloads
}

func payloadsIn(host hosts.Host, version, names string) (payloads [][]byte) {
	GinkgoHelper()
	adapter := path.Base(reflect.TypeOf(host).PkgPath())
	files, err := filepath.Glob(filepath.Join("..", adapter, "testdata", version, names))
	Expect(err).NotTo(HaveOccurred())
	for _, file := range files {
		text, err := os.ReadFile(file)
		Expect(err).NotTo(HaveOccurred())
		for line := range bytes.Lines(text) {
			payloads = append(payloads, bytes.TrimSpace(line))
		}
	}
	return payloads
}

// storable reports why the archive would refuse one of a hook's records.
func storable(h hosts.Hook) error {
	for _, r := range h.Records {
		r.Event.ID, r.Event.Time = "id", time.Now()
		if err := r.Event.Validate(); err != nil {
			return err
		}
	}
	_, err := json.Marshal(h.Records)
	return err
}

func translates(host hosts.Host) {
	spec := host.Spec()
	decode := func(payload []byte, args ...string) (hosts.Hook, error) {
		return host.Decode(hosts.Invocation{Args: args, Payload: payload})
	}
	each := func(check func(payload []byte, h hosts.Hook)) {
		for _, payload := range recorded(host, "*") {
			h, err := decode(payload)
			Expect(err).NotTo(HaveOccurred(), "%s", payload)
			check(payload, h)
		}
	}
	said := func(out hosts.Output) string { return string(out.Stdout) + string(out.Stderr) }
	objection := regexp.MustCompile(`"(deny|block|ask)"|"cancel":true|"continue":false`)
	objects := func(out hosts.Output) bool { return out.Exit == 2 || objection.Match(out.Stdout) }
	refusable := func(h hosts.Hook) bool {
		return h.Moment == hosts.BeforePrompt && spec.Can.BlockPrompt || h.Moment == hosts.BeforeTool && spec.Can.DenyTool
	}

	It("captures, in each reviewed version, every type whose source it says is a hook", func() {
		for _, version := range spec.Reviewed {
			seen := map[event.Type]bool{}
			for _, payload := range recorded(host, version) {
				h, _ := decode(payload)
				for _, r := range h.Records {
					seen[r.Event.Type] = true
				}
			}
			for t, source := range spec.Sources {
				Expect(seen[t] || source != hosts.FromHook).To(BeTrue(), "no %s in %s", t, version)
			}
		}
	})

	It("can read a transcript if that is the source of anything", func() {
		_, reads := host.(hosts.Transcriber)
		for _, source := range spec.Sources {
			Expect(reads || source != hosts.FromTranscript).To(BeTrue())
		}
	})

	It("gives records that the archive accepts, of declared types, in their session", func() {
		each(func(_ []byte, h hosts.Hook) {
			Expect(h.Session).NotTo(BeEmpty())
			Expect(storable(h)).To(Succeed())
			for _, r := range h.Records {
				Expect(r.Event.Session).To(Equal(h.Session))
				Expect(r.Event.Type).To(Or(Equal(event.Gap), BeKeyOf(spec.Sources)))
				Expect(r.Standby && spec.Sources[r.Event.Type] == hosts.FromHook).To(BeFalse())
			}
		})
	})

	It("leads with the prompt or call that is to be judged", func() {
		each(func(_ []byte, h hosts.Hook) {
			Expect(h.Call != nil).To(Equal(h.Moment == hosts.BeforeTool))
			switch h.Moment {
			case hosts.BeforePrompt:
				Expect(h.Records[0].Event.Type).To(Equal(event.Prompt))
			case hosts.BeforeTool:
				Expect(h.Records[0].Event.Type).To(Equal(event.ToolCall))
				Expect(*h.Call).To(Equal(host.Describe(h.Call.Name, h.Call.Input)))
			}
		})
	})

	It("gives a result its call, and does not store the arguments twice", func() {
		each(func(_ []byte, h hosts.Hook) {
			for _, r := range h.Records {
				if r.Event.Type == event.ToolResult {
					Expect(r.Call.Name).To(Equal(r.Event.Tool.Name))
					Expect(r.Event.Content.Output).NotTo(BeEmpty())
					Expect(r.Event.Content.Input).To(BeEmpty())
				}
			}
		})
	})

	It("never gives two events one id, though calls are numbered alike in every session", func() {
		seen := map[[2]string]bool{}
		each(func(_ []byte, h hosts.Hook) {
			for _, r := range h.Records {
				id := [2]string{string(r.Event.Type), r.Native}
				Expect(r.Native != "" && seen[id]).To(BeFalse(), "%s is used twice", id)
				seen[id] = true
			}
		})
	})

	It("reads the same through a byte-order mark, CRLF and indentation", func() {
		each(func(payload []byte, h hosts.Hook) {
			Expect(decode([]byte("\ufeff" + string(payload) + "\r\n"))).To(Equal(h))
			var indented bytes.Buffer
			Expect(json.Indent(&indented, payload, "", "  ")).To(Succeed())
			spread, err := decode(indented.Bytes())
			Expect(err).NotTo(HaveOccurred())
			plain, _ := json.Marshal(h)
			Expect(json.Marshal(spread)).To(MatchJSON(plain))
		})
	})

	It("still knows what it was asked when a payload is cut off anywhere", func() {
		each(func(payload []byte, whole hosts.Hook) {
			for end := len(payload) - 1; end >= 0; end -= 3 {
				h, err := decode(payload[:end], whole.Name)
				ok := err != nil && storable(h) == nil && (h.Session == "" || h.Session == whole.Session)
				ok = ok && (!refusable(whole) || h.Moment == whole.Moment) && (h.Call == nil || h.Call.Unreadable)
				if !ok {
					Fail("misread: " + string(payload[:end]))
				}
			}
		})
	})

	DescribeTable("reports what is no payload",
		func(payload string) {
			h, err := decode([]byte(payload))
			Expect(err).To(HaveOccurred())
			Expect(err).NotTo(MatchError(hosts.ErrBorrowed))
			Expect(h.Records).To(BeEmpty())
		},
		Entry("nothing", ""), Entry("text", "hello"), Entry("an array", "[1]"), Entry("an empty object", "{}"),
		Entry("endless nesting", `{"a":`+strings.Repeat("[", 1<<20)),
	)

	It("knows of a key in the host's environment, and of no other variable", func() {
		payload := recorded(host, "*")[0]
		for _, name := range append(spec.KeyVars, "EDITOR") {
			h, _ := host.Decode(hosts.Invocation{Payload: payload, Env: hosts.Env{Vars: map[string]string{name: "set"}}})
			Expect(h.OwnKey).To(Equal(name != "EDITOR"), name)
		}
	})

	It("lets no key into a record, from a field that it does not know or from the environment", func() {
		key := "sk-" + "planted-" + strings.Repeat("k", 24)
		env := hosts.Env{Vars: map[string]string{}}
		for _, name := range append(spec.KeyVars, "OPENAI_API_KEY") {
			env.Vars[name] = key
		}
		planted := `{"api_key":"KEY","apiKey":"KEY","headers":{"Authorization":"KEY"},"env":{"OPENAI_API_KEY":"KEY"},`
		each(func(payload []byte, _ hosts.Hook) {
			h, _ := host.Decode(hosts.Invocation{
				Payload: append([]byte(strings.ReplaceAll(planted, `"KEY"`, `"`+key+`"`)), payload[1:]...), Env: env,
			})
			Expect(h.Session).NotTo(BeEmpty())
			Expect(json.Marshal(h)).NotTo(ContainSubstring(key))
		})
	})

	It("gives the reason for stopping a turn wherever it offers to, and still refuses the tool", func() {
		each(func(_ []byte, h hosts.Hook) {
			out := host.Answer(h, hosts.Verdict{Outcome: event.Deny, Message: "Limit reached.", Stop: true})
			if h.Result || refusable(h) {
				Expect(said(out)).To(ContainSubstring("Limit reached."))
			}
			if h.Moment == hosts.BeforeTool {
				Expect(objects(out)).To(BeTrue(), said(out))
			}
		})
	})

	It("never approves an action on the person's behalf", func() {
		each(func(_ []byte, h hosts.Hook) {
			Expect(host.Answer(h, hosts.Verdict{Outcome: event.Allow, Message: "fine"})).To(BeZero())
			warning := host.Answer(h, hosts.Verdict{Outcome: event.Warn, Message: "Careful."})
			Expect(warning.Exit).To(BeZero())
			Expect(objects(warning)).To(BeFalse(), said(warning))
			Expect(said(warning)).NotTo(MatchRegexp(`"(allow|approve)"`))
			Expect(!spec.Can.Warn || !refusable(h) || strings.Contains(said(warning), "Careful.")).To(BeTrue(), h.Name)
		})
	})

	It("gives the reason for a refusal as plain text, and refuses only what can be refused", func() {
		each(func(_ []byte, h hosts.Hook) {
			for _, outcome := range []event.Outcome{event.Ask, event.Deny} {
				out := host.Answer(h, hosts.Verdict{Outcome: outcome, Message: "Use the pipeline.\x1b[2J"})
				Expect(said(out)).NotTo(MatchRegexp(`\x1b|\\u001b`))
				if refusable(h) {
					Expect(said(out)).To(ContainSubstring("Use the pipeline."))
					Expect(objects(out)).To(BeTrue(), said(out))
					Expect(said(host.Answer(h, hosts.Verdict{Outcome: outcome}))).To(ContainSubstring("policy"))
				} else if h.Moment != hosts.BeforePrompt { // it does no harm to try, where that is not known to work
					Expect(out).To(Equal(host.Answer(h, hosts.Verdict{Outcome: event.Warn, Message: "Use the pipeline. [2J"})))
				}
			}
		})
	})
}
