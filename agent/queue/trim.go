package queue

import (
	"slices"
	"time"

	"halofy-agent/protocol/event"
)

// Trim drops the events that are over the age limit, and then the oldest until
// the log is under its cap, usage last. They leave gaps, merged per host,
// session and reason. With nothing to do, it touches no file.
func (q *Queue) Trim() error {
	if err := q.begin(); err != nil {
		return err
	}
	defer q.work.Unlock()

	cutoff := earlier(q.opts.Now(), q.opts.Steady()).Add(-q.opts.MaxAge)
	expired := func(s *segment) bool { return !s.expiring.IsZero() && s.expiring.Before(cutoff) }
	untidy := func(s *segment) bool { return s.stale || (s.size > 0 && s.last <= q.state.Acked) }
	q.mu.Lock()
	expire := slices.ContainsFunc(q.segments, expired)
	due := expire || slices.ContainsFunc(q.segments, untidy) || sizeOf(q.segments) > q.opts.MaxBytes ||
		len(q.owed.byID) > 0 || q.err != nil // only a write shows that a failure is over
	q.mu.Unlock()
	if !due {
		return nil
	}

	if err := q.tidy(); err != nil {
		return err
	}
	if expire {
		if err := q.expire(expired, cutoff); err != nil {
			return err
		}
	}
	return q.shrink()
}

// rewritable returns the segments that the checkpoint covers.
func (q *Queue) rewritable() []*segment {
	return slices.DeleteFunc(q.sealed(), func(s *segment) bool { return s.number >= q.covered })
}

func (q *Queue) expire(expired func(*segment) bool, cutoff time.Time) error {
	// Segments of gaps alone come along, so that those grow and do not multiply.
	want := func(s *segment) bool { return expired(s) || (s.expiring.IsZero() && q.small(s)) }
	return q.rewrite(q.rewritable(), want, func(r *run, rec record) error {
		return q.drop(r, rec, rec.kind != gapKind && rec.queued.Before(cutoff), event.Expired)
	})
}

func (q *Queue) small(s *segment) bool { return s.size <= q.segmentSize()/2 }

// shrink sheds one kind of record after another until the log fits.
func (q *Queue) shrink() error {
	limit := q.opts.MaxBytes
	// Each kind is shed only while it takes more than its allowance.
	order := []struct {
		kind      kind
		allowance int64
	}{{markKind, limit / 8}, {gapKind, limit / 4}, {conversationKind, 0}, {markKind, 0}, {usageKind, 0}}

	for step := 0; step < len(order); {
		kind, before := order[step].kind, q.bytesOf(order[step].kind)
		size := sizeOf(q.rewritable())
		if size <= limit {
			break
		}
		if before > order[step].allowance {
			// Aiming a tenth lower keeps the next Append from starting this again.
			if err := q.shed(kind, size-limit+limit/10); err != nil {
				return err
			}
		}
		if step++; q.bytesOf(kind) < before {
			step = 0
		}
	}
	return nil
}

func (q *Queue) bytesOf(k kind) (bytes int64) {
	for _, s := range q.rewritable() {
		bytes += s.bytes[k]
	}
	return bytes
}

// shed drops the oldest records of one kind, until they add up to excess bytes.
func (q *Queue) shed(k kind, excess int64) error {
	want := func(s *segment) bool {
		wanted := excess > 0 && (s.bytes[k] > 0 || q.small(s))
		if wanted {
			excess -= s.bytes[markKind] // any rewrite sheds those
		}
		return wanted
	}
	return q.rewrite(q.rewritable(), want, func(r *run, rec record) error {
		goes := excess > 0 && rec.kind == k
		if goes {
			excess -= rec.size()
		}
		return q.drop(r, rec, goes, event.Overflow)
	})
}

// drop folds rec into a gap if it goes, or if it is the gap of an earlier Trim, and else keeps it.
func (q *Queue) drop(r *run, rec record, goes bool, reason event.Reason) error {
	if !goes && rec.kind != gapKind {
		r.keep(rec)
		return nil
	}
	e, err := decodeEvent(rec.body)
	if err != nil {
		return err
	}
	// Events that may be on their way to the server get a gap of their own, which Ack takes back.
	key := group{host: e.Host, session: e.Session, reason: reason, peeked: rec.seq <= q.peeked}
	switch {
	case goes && rec.kind == gapKind: // there are too many sessions to name each
		key.host, key.session = "", ""
		r.fold(rec, gapFor(&e, reason), key)
	case goes:
		r.fold(rec, e.Gap(reason), key)
	case e.Missing.Reason == event.Expired || e.Missing.Reason == event.Overflow:
		key.reason = e.Missing.Reason
		r.fold(rec, e, key)
	default:
		r.keep(rec)
	}
	return nil
}
