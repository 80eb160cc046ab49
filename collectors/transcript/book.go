package transcript

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"time"
	"unique"

	"halofy-agent/hosts"
	"halofy-agent/protocol/event"
)

// Use is a response's usage, or a gap in usage, in little memory.
type Use struct {
	// Key is a digest of the event's type and Native, which every copy shares.
	Key    uint64
	Millis int64 // since 1970
	Model  unique.Handle[string]
	Gap    bool

	counts [6]uint32
}

func useOf(r *hosts.Record) Use {
	e := &r.Event
	u := Use{
		Key: key(string(e.Type), r.Native), Millis: e.Time.UnixMilli(), Model: unique.Make(e.Model),
		Gap: e.Tokens == nil,
	}
	if t := e.Tokens; t != nil {
		for i, count := range [...]int64{t.Input, t.CacheRead, t.CacheWrite, t.CacheWrite1h, t.Output, t.Reasoning} {
			u.counts[i] = uint32(count) //nolint:gosec // what does not fit becomes a gap
			u.Gap = u.Gap || int64(u.counts[i]) != count
		}
	}
	return u
}

func key(kind, native string) uint64 {
	sum := sha256.Sum256(append(append(make([]byte, 0, 128), kind...), native...))
	return binary.LittleEndian.Uint64(sum[:])
}

// Tokens returns the counts.
func (u *Use) Tokens() event.Tokens {
	c := func(i int) int64 { return int64(u.counts[i]) }
	return event.Tokens{Input: c(0), CacheRead: c(1), CacheWrite: c(2), CacheWrite1h: c(3), Output: c(4), Reasoning: c(5)}
}

// book is all that one file says about usage.
type book struct {
	hosts.Transcript
	size     int64
	modified time.Time

	uses     []Use
	errands  []errand
	agents   []errand // the subagents that were started
	closings []closing

	latest, opened time.Time // of any line, and of the first since the last closing
	mark           Use       // the latest response or compaction
	titled         bool
}

// errand is a sign of requests that the file has no responses for.
type errand struct {
	id   string
	time time.Time
}

func (e errand) key() uint64 { return key("errand", e.id) }

// closing is a running total, which has no time but that of the lines around it.
type closing struct {
	hosts.RunningTotal
	first  time.Time // of the first line since the closing before; zero if there is none
	latest time.Time // of any line before it
	next   time.Time // of the first line after it; zero if there is none yet
	mark   uint64    // the key of the last response or compaction before it, which a fork copies
}

// clerk reads whole files into books, one at a time.
type clerk struct {
	host  hosts.Transcriber
	dir   folder
	lines lines
}

func (c *clerk) read(ctx context.Context, session string, t hosts.Transcript) (*book, error) {
	file, info, err := c.dir.openRegular(t.Path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	b := &book{Transcript: t, size: info.Size(), modified: info.ModTime()}
	parser, ls := c.host.NewParser(session, t.Agent), &c.lines
	parser.Narrow()
	ls.reset(file, 0, b.size)
	for ls.offset < b.size && ctx.Err() == nil {
		l, err := ls.next()
		if err != nil {
			return nil, err
		}
		if l.torn() {
			break
		}
		records, note, ok := parse(parser, l, true)
		if !ok && !l.oversized { // no response is that long
			gap := hosts.Unreadable(event.Event{Time: b.modified}, event.Usage, string(l.text))
			b.uses = append(b.uses, useOf(&gap))
			continue
		}
		b.enter(records, note)
	}
	return b, ctx.Err()
}

func (b *book) enter(records []hosts.Record, note hosts.Note) {
	if note.Time.After(b.latest) {
		if b.latest = note.Time; b.opened.IsZero() {
			b.opened = note.Time
			for i := len(b.closings) - 1; i >= 0 && b.closings[i].next.IsZero(); i-- {
				b.closings[i].next = note.Time
			}
		}
	}
	for i := range records {
		if e := &records[i].Event; e.Tokens != nil || e.Missing != nil && e.Missing.Of == event.Usage {
			u := useOf(&records[i])
			b.uses = append(b.uses, u)
			b.reach(u)
		}
	}
	switch {
	case note.Total != nil:
		c := closing{RunningTotal: *note.Total, first: b.opened, latest: b.latest, mark: b.mark.Key}
		b.closings, b.opened = append(b.closings, c), time.Time{}
	case note.Compaction != "":
		e := errand{"compaction/" + note.Compaction, note.Time}
		b.errands = append(b.errands, e)
		b.reach(Use{Key: e.key(), Millis: e.time.UnixMilli()})
	case note.Title != "" && !b.titled && !b.latest.IsZero(): // the line is written over and over
		b.errands, b.titled = append(b.errands, errand{"title/" + note.Title, b.latest}), true
	case note.Agent != "":
		b.agents = append(b.agents, errand{note.Agent, note.Time})
	}
}

func (b *book) reach(u Use) {
	if !u.Gap && u.Millis >= b.mark.Millis {
		b.mark = u
	}
}

// keys returns the keys of everything in the book.
func (b *book) keys() map[uint64]bool {
	keys := make(map[uint64]bool, len(b.uses))
	for _, u := range b.uses {
		keys[u.Key] = true
	}
	for _, errands := range [][]errand{b.errands, b.agents} {
		for _, e := range errands {
			keys[e.key()] = true
		}
	}
	return keys
}
