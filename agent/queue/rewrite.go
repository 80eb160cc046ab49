package queue

import (
	"errors"
	"io/fs"
	"os"
	"slices"

	"halofy-agent/protocol/durable"
	"halofy-agent/protocol/event"
)

// A run is neighbouring segments on their way to becoming one.
type run struct {
	sources []*segment
	records []record // one without a body has been merged into a later one
	size    int64
	tallies map[group]tally
}

// A tally is a gap that is still growing, and its place in the run.
type tally struct {
	gap   event.Event
	index int
}

func (r *run) keep(rec record) {
	r.records, r.size = append(r.records, rec), r.size+rec.size()
}

// fold puts gap in the place of rec, and moves the run's earlier gap of the same group into it.
func (r *run) fold(rec record, gap event.Event, key group) {
	if before, ok := r.tallies[key]; ok {
		gap = merge(&before.gap, &gap)
		r.size -= r.records[before.index].size()
		r.records[before.index].body = nil
	} else if r.tallies == nil {
		r.tallies = map[group]tally{}
	}
	r.tallies[key] = tally{gap, len(r.records)}
	r.keep(eventRecord(&gap, rec.seq, rec.queued))
}

// An editor puts what is to become of one event into a run.
type editor func(*run, record) error

// tidy takes off the disk whatever has left the queue.
func (q *Queue) tidy() error {
	segments, err := q.checkpoint()
	if err != nil {
		return err
	}
	return q.rewrite(segments, func(s *segment) bool { return s.stale }, func(r *run, rec record) error {
		r.keep(rec)
		return nil
	})
}

// rewrite passes the waiting events of the wanted segments through edit, in
// order, and joins neighbours that have become small. The checkpoint must
// cover the segments, for their marks are left behind.
func (q *Queue) rewrite(segments []*segment, want func(*segment) bool, edit editor) error {
	var r run
	for _, s := range segments {
		if s.last <= q.state.Acked {
			continue // for the sweep
		}
		wanted := want(s)
		if !wanted || r.size > q.segmentSize()/2 {
			if err := q.replace(&r); err != nil {
				return err
			}
		}
		if !wanted {
			continue
		}
		records, err := q.load(s, s.size)
		if err != nil {
			return err
		}
		r.sources = append(r.sources, s)
		for _, rec := range records {
			if err := edit(&r, rec); err != nil {
				return err
			}
		}
	}
	return errors.Join(q.replace(&r), q.sweep())
}

// replace writes a run over its first source, leaves the others for the sweep, and empties the run.
func (q *Queue) replace(r *run) error {
	sources, records := r.sources, slices.DeleteFunc(r.records, func(rec record) bool { return rec.body == nil })
	*r = run{}
	if slices.ContainsFunc(sources, func(s *segment) bool { return s.lost > 0 }) {
		if err := q.settle(); err != nil { // the gap first, for the evidence is about to go
			return err
		}
	}
	var sum summary
	for i := range records {
		records[i].more = false
		sum.add(&records[i])
	}
	data := q.codec.encode(records)
	if len(data) > 0 {
		if err := q.noted(durable.WriteFile(q.path(sources[0]), data, 0o600)); err != nil {
			return err
		}
	}

	q.mu.Lock()
	defer q.mu.Unlock()
	for _, s := range sources {
		s.summary = summary{}
	}
	if len(data) > 0 {
		s := sources[0]
		s.summary, s.size, s.stale, s.lost = sum, int64(len(data)), false, 0
	}
	return nil
}

// sweep deletes the segments that hold neither a waiting event nor the only copy of a mark.
func (q *Queue) sweep() error {
	var failed error
	gone := map[*segment]bool{}
	for _, s := range q.sealed() {
		if s.last > q.state.Acked || (s.number >= q.covered && s.bytes[markKind] > 0) {
			continue
		}
		if err := os.Remove(q.path(s)); err == nil || errors.Is(err, fs.ErrNotExist) {
			gone[s] = true
		} else {
			failed = q.noted(err)
		}
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.segments = slices.DeleteFunc(q.segments, func(s *segment) bool { return gone[s] })
	return failed
}
