package protocol_test

import (
	"crypto/ed25519"
	"encoding/base64"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"halofy-agent/protocol"
)

// A skill that is taken can be written on any system, each file in its own place inside the folder.
func FuzzParseSkill(f *testing.F) {
	for _, other := range []string{"bin/run.sh", "../a", "skill.MD", "SKILL.md/a", "nul.txt", `a\b`} {
		f.Add(protocol.SkillBody{{Path: protocol.SkillEntry, Data: []byte("x")}, {Path: other, Executable: true}}.String())
	}
	f.Fuzz(func(t *testing.T, body string) {
		files, err := protocol.ParseSkill(body)
		if err != nil {
			return
		}
		for i, file := range files {
			if _, err := filepath.Localize(file.Path); err != nil || strings.ContainsAny(file.Path, `\:`) ||
				slices.ContainsFunc(files[:i], func(earlier protocol.SkillFile) bool {
					a, b := strings.ToLower(earlier.Path)+"/", strings.ToLower(file.Path)+"/"
					return strings.HasPrefix(a, b) || strings.HasPrefix(b, a)
				}) {
				t.Fatalf("%q is taken", file.Path)
			}
		}
		if again, err := protocol.ParseSkill(files.String()); err != nil || again.String() != files.String() {
			t.Fatalf("it reads back as %s, %v", again, err)
		}
	})
}

// A key has one spelling, since the server knows and revokes keys by theirs.
func FuzzKey(f *testing.F) {
	key := string(protocol.KeyOf(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))))
	for _, seed := range []string{key, key + "=", key[:42] + "B", key[:20] + "\r\n" + key[20:]} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if public, err := protocol.Key(text).Public(); err == nil && base64.RawURLEncoding.EncodeToString(public) != text {
			t.Fatal("it is another spelling of a key")
		}
	})
}
