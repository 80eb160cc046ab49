package programs

import (
	"strings"
	"testing"
)

// What is taken for a version is a part of the text, and is a version by itself.
func FuzzVersionIn(f *testing.F) {
	for _, seed := range []string{"2.1.291 (Claude Code)\r\n", "codex-cli 0.160.1-alpha.3-linux-x64", "v1.2", "1.2.3.4"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if version := versionIn(text); !strings.Contains(text, version) || versionIn(version) != version {
			t.Fatalf("it gives %q", version)
		}
	})
}
