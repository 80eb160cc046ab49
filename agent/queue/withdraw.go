package queue

import (
	"fmt"

	"halofy-agent/protocol/event"
)

// A withdrawal is a call of Withdraw that has not succeeded yet.
type withdrawal struct {
	keep   func(*event.Event) bool
	before uint64 // it concerns the events below this Seq
}

// Withdraw rewrites the waiting events on disk. One for which keep returns
// false becomes a Withdrawn gap; keep may also strip an event's Content, and
// must not use the queue. Old values of marks leave the disk too.
//
// If it fails, Peek tries again with the same keep, and hands out nothing until
// that works. A closed queue forgets this, so call Withdraw again after Open.
func (q *Queue) Withdraw(keep func(*event.Event) bool) error {
	if err := q.begin(); err != nil {
		return err
	}
	defer q.work.Unlock()
	q.withdrawals = append(q.withdrawals, withdrawal{keep, q.Stats().NextSeq})
	return q.withdraw()
}

func (q *Queue) withdraw() error {
	for len(q.withdrawals) > 0 {
		segments, err := q.checkpoint()
		if err == nil {
			err = q.rewrite(segments, func(*segment) bool { return true }, q.withdrawals[0].edit)
		}
		if err != nil {
			return fmt.Errorf("withdrawn events are still queued, so nothing is sent: %w", err)
		}
		q.withdrawals = q.withdrawals[1:]
	}
	return nil
}

func (w withdrawal) edit(r *run, rec record) error {
	e, err := decodeEvent(rec.body)
	switch {
	case err != nil:
		return err
	case rec.seq >= w.before || (isGap(&e) && e.Missing.Reason == event.Withdrawn):
	case !w.keep(&e):
		e = gapFor(&e, event.Withdrawn)
	}
	r.keep(eventRecord(&e, rec.seq, rec.queued))
	return nil
}
