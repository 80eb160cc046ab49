package edit

import (
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"

	"halofy-agent/protocol"
)

// fuzzEditor holds an editor to its promise: a file is refused with a remedy, or else it takes
// the entries once, and has its bytes again when they are removed. It leaves the disk out, for speed.
func fuzzEditor(f *testing.F, format Format, seeds ...string) {
	for _, seed := range append(seeds, "", "\ufeff\r\n") {
		f.Add(seed)
	}
	exists, _ := os.Stat(".")
	file := File{Format: format, Content: "Be brief.\n", Entries: []Entry{
		{
			Key: []string{"hooks", "Stop"}, Value: map[string]any{"hooks": []any{map[string]any{"command": "/ours"}}},
			List: &List{Inner: "hooks", Field: "command", Mark: `/ours$`},
		},
		{Key: []string{"features", "on"}, Value: true},
		{Key: []string{"names"}, Value: "a", List: &List{}},
	}}
	after := func(last step, wanted bool) (s step, err error) {
		s.old = snapshot{info: exists, text: last.text}
		edit := s.editEntries
		if format == Section {
			edit = s.editSection
		}
		_ = json.Unmarshal(encode(last.after), &s.before) // as the ledger keeps it
		s.after.Claims, err = edit("us", file, wanted)
		return s, err
	}
	f.Fuzz(func(t *testing.T, original string) {
		if strings.Contains(original, "ours") || strings.Contains(original, protocol.MarkerPrefix) {
			return // that is taken for ours, and goes
		}
		edited, err := after(step{text: original}, true)
		if _, explained := errors.AsType[*Obstacle](err); explained {
			return
		}
		tree, unreadable := Decode("", format, edited.text)
		if err != nil || format != Section && (unreadable != nil || tree.Get("features", "on") != true) {
			t.Fatalf("%q became %q: %v, %v", original, edited.text, err, unreadable)
		}
		if again, err := after(edited, true); err != nil || again.text != edited.text {
			t.Fatalf("%q became %q, and changes again to %q: %v", original, edited.text, again.text, err)
		}
		if removed, err := after(edited, false); err != nil || removed.text != original {
			t.Fatalf("%q became %q, and then %q: %v", original, edited.text, removed.text, err)
		}
	})
}

func FuzzJSON(f *testing.F) {
	fuzzEditor(f, JSON, `{}`,
		"{\r\n\t\"hooks\": {\"Stop\": [{\"hooks\": []}]},\r\n\t\"features\": {\"on\": 1.0}, \"names\": [ ]\r\n}")
}

func FuzzJSONC(f *testing.F) {
	fuzzEditor(f, JSONC, "// a\n{/* } */}",
		"{\"hooks\": {\"Stop\": [1, // ]\n],}, \"features\": {\"on\": false /**/},} // z")
}

func FuzzJSON5(f *testing.F) {
	fuzzEditor(f, JSON5,
		"{hooks: {'Stop': [+.5, 0x1F,],}, features: {on: 'a\\\n b'}, /* c */ names: [Infinity] // z\n}")
}

func FuzzTOML(f *testing.F) {
	fuzzEditor(f, TOML, "names = [ 'b', # ]\n]\nfeatures.on = false\n[[hooks.Stop]]\nhooks = [{a = 1}]",
		"a = \"\"\"\r\n[hooks]\r\n\"\"\"\r\n[ 'features' ] # mine\r\n\r\n[hooks]\r\nStop = []\r\n",
		"features = {b = 1979-05-27}\n")
}

func FuzzYAML(f *testing.F) {
	fuzzEditor(f, YAML, "!,", "\r",
		"---\nhooks:\n  Stop:\n  - a: |\n      # text\nfeatures: {on: no} # mine\nnames:\n",
		"a: &x [1,\r\n  2]\r\nb: *x\r\n'features': ~\r\nnames: [b]\r\n...\r\n",
		"features:\n    on: >-\n      a\nnames:\n  - b")
}

func FuzzSection(f *testing.F) { fuzzEditor(f, Section, "# Mine\r\n\r\nText", "\n\n<!-- a -->\n") }
