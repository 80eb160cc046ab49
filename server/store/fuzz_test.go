package store

import (
	"bytes"
	"crypto/sha256"
	"io/fs"
	"strings"
	"testing"
	"time"
)

// An address or a team that is taken has one spelling, and a team is no way out of another.
func FuzzNames(f *testing.F) {
	for _, seed := range []string{" Ada@Example.com", "Ada <ada@example.com>", "/Acme/Eng/", "acme/../x", "İ/é", "a/ /"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, parse := range []func(string) (string, error){parseEmail, parseTeam} {
			if name, err := parse(text); err == nil {
				if again, err := parse(name); again != name {
					t.Fatalf("%q reads back as %q, %v", name, again, err)
				}
			}
		}
		if team, err := parseTeam(text); err == nil && (!fs.ValidPath(team) || strings.Contains(team, "@")) {
			t.Fatalf("%q is a team", team)
		}
	})
}

// A checkpoint that is taken is the one that was written.
func FuzzCheckpoint(f *testing.F) {
	for _, seed := range []string{"\ufeffV1:5210:" + strings.Repeat("9F", 32) + "\r\n", "v1:-1:00", "", "v2:1:"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		p, ok := parseCheckpoint(text)
		if !ok || p.id == 0 {
			return
		}
		again, ok := parseCheckpoint(p.String())
		if !ok || again.id != p.id || !bytes.Equal(again.link, p.link) || len(p.link) != sha256.Size {
			t.Fatalf("%v reads back as %v", p, again)
		}
	})
}

// A date that is taken is a whole day, which reads back as itself.
func FuzzDate(f *testing.F) {
	for _, seed := range []string{"2027-01-31", "7d", "32767d", "2027-02-30", "d"} {
		f.Add(seed, int32(1_800_000_000))
	}
	k := calendar{time.FixedZone("", -9*3600)}
	f.Fuzz(func(t *testing.T, text string, seconds int32) {
		now := time.Unix(int64(seconds), 0)
		if date, err := k.parseDate(text, now); err == nil {
			if again, err := k.parseDate(dayOf(date), now); err != nil || !again.Equal(date) {
				t.Fatalf("%s reads back as %s, %v", date, again, err)
			}
		}
	})
}
