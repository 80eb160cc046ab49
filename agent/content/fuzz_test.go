package content

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"halofy-agent/protocol"
)

// A folder's label can send nobody outside that folder.
func FuzzLabel(f *testing.F) {
	f.Add(seal("release", protocol.SkillBody{{Path: protocol.SkillEntry}, {Path: "bin/run", Executable: true}})[0].Data)
	f.Add([]byte(`{"version":1,"name":"release","files":["../../.ssh/config"]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		folder := filepath.Join(t.TempDir(), "release")
		err := errors.Join(os.Mkdir(folder, 0o700), os.WriteFile(filepath.Join(folder, protocol.SkillSeal), data, 0o600))
		if err != nil {
			t.Fatal(err)
		}
		_, l, ours := readLabel(folder)
		if ours && slices.ContainsFunc(l.Files, func(name string) bool { return !filepath.IsLocal(name) }) {
			t.Fatalf("it lists %q", l.Files)
		}
	})
}
