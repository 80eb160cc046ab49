package spool_test

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"

	"halofy-agent/agent/gate"
	"halofy-agent/agent/spool"
	"halofy-agent/protocol/event"
)

// A spooled hook opens as it was captured, and not at all once a byte of it has changed.
func FuzzUnseal(f *testing.F) {
	f.Add("a prompt", uint16(0), []byte{2})
	f.Add("<é\x00>", uint16(40), []byte("damage"))
	f.Add("", uint16(0), []byte(nil))
	secret := bytes.Repeat([]byte{7}, 32)
	f.Fuzz(func(t *testing.T, text string, at uint16, put []byte) {
		text = strings.ToValidUTF8(text, "?")
		s := spool.Open(t.TempDir(), spool.PublicKey(secret))
		var file []byte
		captured := &gate.Capture{Events: []event.Event{{Content: &event.Content{Text: text}}}}
		if err := errors.Join(s.Add(captured), s.Drain(func(sealed []byte) error { file = sealed; return nil })); err != nil {
			t.Fatal(err)
		}
		if c, err := spool.Unseal(file, secret); err != nil || c.Events[0].Content.Text != text {
			t.Fatalf("it opens as %+v, %v", c, err)
		}
		start := min(int(at), len(file))
		changed := slices.Clone(file)
		copy(changed[start:], put)
		for _, damaged := range [][]byte{file[:start], changed} {
			if _, err := spool.Unseal(damaged, secret); err == nil && !bytes.Equal(damaged, file) {
				t.Fatalf("%q opens", damaged)
			}
		}
	})
}
