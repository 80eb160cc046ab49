package conformance_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"testing"

	"halofy-agent/hosts"
	"halofy-agent/hosts/all"
	"halofy-agent/protocol/event"
)

// Whatever a host is sent, what comes of it can be spooled, and a prompt or call that was recognized can be refused.
func FuzzDecode(f *testing.F) {
	adapters := all.Hosts()
	for i, host := range adapters {
		adapter, seen := path.Base(reflect.TypeOf(host).PkgPath()), map[string]bool{}
		recordings, _ := filepath.Glob(filepath.Join("..", adapter, "testdata", "*", "hooks*.jsonl"))
		for _, recording := range recordings {
			text, _ := os.ReadFile(recording)
			for payload := range bytes.Lines(text) {
				if h, _ := host.Decode(hosts.Invocation{Payload: payload}); !seen[h.Name] {
					seen[h.Name] = true
					f.Add(uint8(i), h.Name, payload)
				}
			}
		}
	}
	f.Fuzz(func(t *testing.T, index uint8, name string, payload []byte) {
		host := adapters[int(index)%len(adapters)]
		h, err := host.Decode(hosts.Invocation{Args: []string{name}, Payload: payload})
		if errors.Is(err, hosts.ErrBorrowed) {
			return
		}
		if _, unstorable := json.Marshal(h.Records); unstorable != nil {
			t.Fatalf("%s: %v", host.Spec().Name, unstorable)
		}
		if err == nil && (h.Call != nil) != (h.Moment == hosts.BeforeTool) {
			t.Fatalf("%s gives the call %+v at %q", host.Spec().Name, h.Call, h.Moment)
		}
		can, denial := host.Spec().Can, host.Answer(h, hosts.Verdict{Outcome: event.Deny, Message: "Not here."})
		refusable := h.Moment == hosts.BeforePrompt && can.BlockPrompt || h.Moment == hosts.BeforeTool && can.DenyTool
		if refusable && !bytes.Contains(slices.Concat(denial.Stdout, denial.Stderr), []byte("Not here.")) {
			t.Fatalf("%s words a denial as %+v", host.Spec().Name, denial)
		}
		if silence := host.Answer(h, hosts.Verdict{Outcome: event.Allow}); !reflect.ValueOf(silence).IsZero() {
			t.Fatalf("%s words no objection as %+v", host.Spec().Name, silence)
		}
	})
}

// A tool's arguments mean the same to policy however their JSON is spelt.
func FuzzDescribe(f *testing.F) {
	adapters := all.Hosts()
	for i := range adapters {
		for _, tool := range []string{"Bash", "shell", "run_shell_command", "apply_patch", "Read", "mcp__a__b"} {
			f.Add(uint8(i), tool, []byte(`{ "comm\u0061nd": "rm \u002dr a", "file_path": "\/a", "url": "https://example.com" }`))
		}
	}
	f.Fuzz(func(t *testing.T, index uint8, tool string, arguments []byte) {
		var compact bytes.Buffer
		if !hosts.WellFormed(string(arguments)) || json.Compact(&compact, arguments) != nil {
			return
		}
		host := adapters[int(index)%len(adapters)]
		respelt := bytes.ReplaceAll(compact.Bytes(), []byte(`"command":`), []byte(`"\u0063ommand" :`))
		if bytes.Contains(compact.Bytes(), []byte(`\"command":`)) {
			respelt = compact.Bytes()
		}
		a, b := host.Describe(tool, arguments), host.Describe(tool, respelt)
		if a.Input, b.Input = nil, nil; !reflect.DeepEqual(a, b) {
			t.Fatalf("%s reads %+v, and from %s %+v", host.Spec().Name, a, respelt, b)
		}
	})
}

// Whatever a host prints about its login, only a plain name of a plan comes out, and never the person's address.
func FuzzLogin(f *testing.F) {
	f.Add([]byte(`{"loggedIn":true,"authMethod":"claude.ai","apiProvider":"firstParty","subscriptionType":"max"}`))
	f.Add([]byte(`{"id":2,"result":{"account":{"type":"chatgpt","planType":"ada@example.com"}}}` + "\n"))
	plain := regexp.MustCompile(`^[a-z_ ]{0,80}$`)
	f.Fuzz(func(t *testing.T, printed []byte) {
		for _, host := range all.Hosts() {
			if host, asks := host.(hosts.Subscriber); asks {
				if login, _ := host.Login(printed); !plain.MatchString(login.Plan + login.Kind + login.Provider) {
					t.Fatalf("%s gives %+v", host.Spec().Name, login)
				}
			}
		}
	})
}
