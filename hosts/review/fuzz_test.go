package review

import (
	"reflect"
	"strings"
	"testing"
)

// The mock model finds in a prompt the script that was put there.
func FuzzScript(f *testing.F) {
	f.Add("Look around.", `echo "$((40+2))" <a`, "and then ]")
	f.Fuzz(func(t *testing.T, before, command, after string) {
		script := Script{{Run: "x" + strings.ToValidUTF8(command, "")}, {Say: "Done."}}
		found, err := findScript(script.Prompt(before) + after)
		if !strings.Contains(before, Marker) && (err != nil || !reflect.DeepEqual(found, script)) {
			t.Fatalf("it finds %+v, %v", found, err)
		}
	})
}
