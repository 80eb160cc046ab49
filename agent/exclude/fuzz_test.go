package exclude

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"halofy-agent/protocol/event"
)

// A folder that a tool's output names is seen there, however JSON spells it and whatever stands around it.
func FuzzMentions(f *testing.F) {
	f.Add("Diary", "cat", `{"a":[1,`)
	f.Add(`the "real" <plan>`, "", "")
	f.Add("a\tb", "é", "\\")
	f.Fuzz(func(t *testing.T, name, before, after string) {
		folder := "/home/ada/x" + strings.ToValidUTF8(name, "") + "x"
		if strings.Contains(name, `\`) {
			return // that is taken for a separator
		}
		var output bytes.Buffer
		encoder := json.NewEncoder(&output)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(map[string]any{"lines": []string{before + " " + folder + "/a " + after}}); err != nil {
			t.Fatal(err)
		}
		if !mentions(&event.Content{Output: output.Bytes()}, []string{fold(folder)}) {
			t.Fatalf("%q is not seen in %s", folder, &output)
		}
	})
}
