package transcript

import (
	"cmp"
	"encoding/json"
	"io"
	"io/fs"
	"strings"
	"time"
	"unsafe"

	"github.com/tidwall/gjson"

	"halofy-agent/hosts"
	"halofy-agent/protocol/event"
)

// A batch ends with the line that reaches one of these limits.
const (
	maxRecords = 500
	maxBytes   = 4 << 20  // of lines that gave records
	maxScanned = 64 << 20 // of all lines, so that progress is stored now and then
)

// shortLine is the length up to which a line is parsed whether wanted or not.
// That costs little, and finds damage that a quick look would miss.
const shortLine = 256

// reading is one call to Read.
type reading struct {
	host          hosts.Transcriber
	session       string
	before, after cursor
	advanced      bool // after differs from before

	records       []hosts.Record
	usage         map[string]*event.Tokens // of records, by Native
	kept, scanned int64
	modified      time.Time // of the latest file
}

func (r *reading) full() bool {
	return len(r.records) >= maxRecords || r.kept >= maxBytes || r.scanned >= maxScanned
}

// file reads on from m and moves it. After an error m has not moved, so the
// records so far will come again.
func (r *reading) file(dir folder, m *mark) error {
	file, info, err := dir.openRegular(m.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	if info.ModTime().After(r.modified) {
		r.modified = info.ModTime()
	}

	next, parser := r.resume(file, *m)
	if next.Offset < info.Size() && next.Stalled != info.Size() {
		if err := r.scan(newLines(file, next.Offset, info.Size()), info, parser, &next); err != nil {
			return err
		}
	}
	if next.Seal == m.Seal && next.Offset == m.Offset && next.Stalled == m.Stalled {
		return nil
	}
	if next.Seal, err = seal(file, next.Offset); err != nil {
		return err
	}
	if next.Parser, err = json.Marshal(parser); err != nil {
		return err
	}
	*m, r.advanced = next, true
	return nil
}

// resume returns where to go on: at m, or at the start if this is no longer the
// file that m was made in.
func (r *reading) resume(file io.ReaderAt, m mark) (mark, hosts.Parser) {
	parser := r.host.NewParser(r.session, m.Agent)
	if m.Offset >= 0 {
		if now, err := seal(file, m.Offset); err == nil && now == m.Seal && json.Unmarshal(m.Parser, parser) == nil {
			return m, parser
		}
	}
	return mark{Transcript: m.Transcript}, r.host.NewParser(r.session, m.Agent)
}

func (r *reading) scan(ls *lines, info fs.FileInfo, parser hosts.Parser, m *mark) error {
	for m.Stalled = 0; m.Offset < info.Size() && !r.full(); {
		l, err := ls.next()
		if err != nil {
			return err
		}
		if l.torn() {
			if l.oversized {
				m.Stalled = l.end
			}
			return nil
		}
		records, note, ok := parse(parser, l, false)
		r.after.Audit.observe(note)
		if !ok {
			gap, err := r.gap(ls, l, m.Agent)
			if err != nil {
				return err
			}
			gap.Event.Time = info.ModTime() // the line's own cannot be trusted
			records = []hosts.Record{gap}
		} else if len(records) > 0 {
			r.kept += l.end - l.start
		}
		r.add(records, m.Agent)
		m.Offset, r.scanned = l.end, r.scanned+l.end-l.start
	}
	return nil
}

func parse(parser hosts.Parser, l line, narrow bool) (records []hosts.Record, note hosts.Note, ok bool) {
	switch {
	case len(l.text) == 0:
		return nil, note, !l.oversized
	case !braced(l.text):
		return nil, note, false
	case len(l.text) > shortLine && !parser.Wants(l.text):
		return nil, note, true
	}
	// Without content to keep, a copy of every line would be a fifth of the work.
	text := unsafe.String(&l.text[0], len(l.text)) //nolint:gosec // see Parser.Narrow
	if !narrow {
		text = strings.Clone(text)
	}
	if !hosts.WellFormed(text) {
		return nil, note, false
	}
	records, ok = parser.Parse(gjson.Parse(text))
	if keeper, keeps := parser.(hosts.Bookkeeper); keeps {
		note = keeper.Note()
	}
	return records, note, ok
}

func braced(text []byte) bool { return len(text) > 1 && text[0] == '{' && text[len(text)-1] == '}' }

// gap returns the record that stands for a line that was not understood.
func (r *reading) gap(ls *lines, l line, agent string) (hosts.Record, error) {
	digest, size, err := ls.digest(l)
	missing := &event.Missing{Reason: event.Unreadable, Bytes: size}
	if l.oversized { // a short line could be guessed from its digest
		missing.Reason, missing.Digest = event.Oversized, digest
	}
	native := "line/" + r.session + "/" + agent + "/" + digest
	return hosts.Record{Event: event.Event{Type: event.Gap, Missing: missing}, Native: native}, err
}

// add appends records, and folds a response's repeated usage into one.
func (r *reading) add(records []hosts.Record, agent string) {
	for _, record := range records {
		record.Event.Session, record.Event.Agent = r.session, cmp.Or(agent, record.Event.Agent)
		if tokens := record.Event.Tokens; tokens != nil {
			if first := r.usage[record.Native]; first != nil {
				*first = hosts.Highest(*first, *tokens)
				continue
			}
			r.usage[record.Native] = tokens
		}
		r.records = append(r.records, record)
	}
}
