package transcript_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"halofy-agent/collectors/transcript"
	"halofy-agent/hosts"
	"halofy-agent/hosts/all"
)

// Each host's transcript gives the same events whether it is read at once or as it grows, and none twice.
func FuzzRead(f *testing.F) {
	var keepers []hosts.Transcriber
	for _, host := range all.Hosts() {
		if host, keeps := host.(hosts.Transcriber); keeps {
			recordings, _ := filepath.Glob(profileOf(host, "", "s").testdata("*/transcript"))
			for _, recording := range recordings {
				text, _ := os.ReadFile(recording)
				for lines := range slices.Chunk(bytes.SplitAfter(text, []byte("\n")), 8) {
					f.Add(uint8(len(keepers)), bytes.Join(lines, nil), uint8(3))
				}
			}
			keepers = append(keepers, host)
		}
	}
	f.Fuzz(func(t *testing.T, host uint8, text []byte, firstLines uint8) {
		p := profileOf(keepers[int(host)%len(keepers)], t.TempDir(), "s")
		read := func(stages ...[]byte) archive {
			events, cursor := archive{}, json.RawMessage(nil)
			for _, stage := range stages {
				if err := errors.Join(os.MkdirAll(filepath.Dir(p.file), 0o700), os.WriteFile(p.file, stage, 0o600)); err != nil {
					t.Fatal(err)
				}
				for more := true; more; {
					batch, err := transcript.Read(p.host, p.session, cursor)
					if _, unsendable := json.Marshal(batch); err != nil || unsendable != nil {
						t.Fatal(err, unsendable)
					}
					if slices.ContainsFunc(batch.Records, func(r hosts.Record) bool { return r.Native == "" }) {
						t.Fatalf("a record has no id: %+v", batch.Records)
					}
					events.add(batch.Records)
					cursor, more = batch.Cursor, batch.More
				}
			}
			if batch, _ := transcript.Read(p.host, p.session, cursor); len(batch.Records) > 0 {
				t.Fatalf("these are read again: %+v", batch.Records)
			}
			return events
		}
		lines := bytes.SplitAfter(text, []byte("\n"))
		start := bytes.Join(lines[:min(int(firstLines), len(lines))], nil)
		whole, _ := json.Marshal(read(text))
		if grown, _ := json.Marshal(read(start, text)); !bytes.Equal(whole, grown) {
			t.Fatalf("at once: %s\nas it grows: %s", whole, grown)
		}
	})
}

// A damaged cursor never keeps a session from being read on.
func FuzzCursor(f *testing.F) {
	p := claudeProfile(f.TempDir(), "s")
	earlier, _ := os.ReadFile(p.testdata("2.1.291/transcript"))
	if err := errors.Join(os.MkdirAll(filepath.Dir(p.file), 0o700), os.WriteFile(p.file, earlier, 0o600)); err != nil {
		f.Fatal(err)
	}
	first, _ := transcript.Read(p.host, p.session, nil)
	f.Add([]byte(first.Cursor))
	f.Add([]byte(`{"v":1,"folder":"projects","files":[{"path":"../../x","offset":-1,"stalled":1,"parser":null}]}`))
	if err := os.WriteFile(p.file, append(earlier, reply("The newest.")...), 0o600); err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, cursor []byte) {
		batch, err := transcript.Read(p.host, p.session, cursor)
		if err != nil || !slices.ContainsFunc(batch.Records, func(r hosts.Record) bool {
			return r.Event.Content != nil && r.Event.Content.Text == "The newest."
		}) {
			t.Fatalf("it gives %+v, %v", batch.Records, err)
		}
	})
}
