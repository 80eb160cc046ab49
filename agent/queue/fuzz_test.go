package queue

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"time"
)

// Damage costs only the records that it touches, makes up none, and is counted to the byte.
func FuzzRecords(f *testing.F) {
	f.Add([]byte("one,,three"), uint16(0), uint8(0), []byte(nil))
	f.Add([]byte("one,two,three"), uint16(70), uint8(3), []byte(magic))
	f.Add([]byte(magic+"\x01,"+magic), uint16(100), uint8(255), make([]byte, 40))
	c, _ := newCodec(make([]byte, keySize))
	f.Fuzz(func(t *testing.T, bodies []byte, at uint16, cut uint8, put []byte) {
		var written []record
		for body := range bytes.SplitSeq(bodies, []byte(",")) {
			seq := uint64(len(written))
			written = append(written, record{usageKind, seq%2 == 1, seq, time.Unix(int64(at), 0), body})
		}
		whole := c.encode(written)
		start := min(int(at), len(whole))
		end := min(start+int(cut), len(whole))
		data := slices.Concat(whole[:start], put, whole[end:])

		found := c.decode(data)
		counted, offset := found.damaged+found.torn, 0
		for _, w := range written {
			touched := start < offset+int(w.size()) && offset < end
			touched = touched || len(put) > 0 && offset < start && start < offset+int(w.size())
			offset += int(w.size())
			if len(found.records) > 0 && found.records[0].seq == w.seq {
				if r := found.records[0]; r.kind != w.kind || r.more != w.more || !r.queued.Equal(w.queued) ||
					!bytes.Equal(r.body, w.body) {
					t.Fatalf("%v became %v", w, r)
				}
				counted, found.records = counted+w.size(), found.records[1:]
			} else if !touched {
				t.Fatalf("record %d was not touched, and is lost", w.seq)
			}
		}
		if len(found.records) > 0 || counted != int64(len(data)) {
			t.Fatalf("%d records too many, and %d of %d bytes accounted for", len(found.records), counted, len(data))
		}
	})
}

// A mark is replayed as it was set.
func FuzzMark(f *testing.F) {
	f.Add("cursor/codex/s\n", []byte(`{"v":1}`))
	f.Add(strings.Repeat("n", 200), []byte(nil))
	f.Fuzz(func(t *testing.T, name string, value []byte) {
		var marks markSet
		marks.set(name, []byte("earlier"))
		marks.replay(new(markRecord(name, value, 1, time.Time{})))
		if marks.values[name] != string(value) || len(marks.values) != min(len(value), 1) {
			t.Fatalf("the marks are %q", marks.values)
		}
	})
}
