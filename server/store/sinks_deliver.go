package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
)

const (
	// SendTimeout is how long a sink has to acknowledge one batch.
	SendTimeout = time.Minute
	// sinkLease is how soon another server takes over from one that died while sending.
	sinkLease = 2 * SendTimeout

	firstRetry, longestRetry = 2 * time.Second, 5 * time.Minute
	batchBytes               = 2 << 20 // of content, after which a batch ends
	settleEvery              = 5 * time.Millisecond
)

// Batch is what a sink is sent at once: some events, or one alert.
type Batch struct {
	Target
	Events []admin.Record
	Alert  admin.Alert
	More   bool // others were waiting behind it
	// Progress is for the sender to fill in.
	Progress *Progress

	rows []int64 // of Events
}

// Deliver sends a sink its next batch, if it is due.
//
// The sink's place moves only past what send is done with, so everything arrives at least once or is noted as lost.
// A lease has one server send at a time. An error from send is stored for administrators,
// and puts the next attempt off: for as long as it says, if it has the method RetryAfter.
func (s *Store) Deliver(ctx context.Context, name string, send func(context.Context, Batch) error) error {
	var place, turn int64
	var failures int
	var wrapped []byte
	if err := s.writing(ctx, func(c conn) error {
		return c.row(`UPDATE sinks SET due = $3, turn = turn + 1 WHERE name = $1 AND due <= $2 AND `+oldestUnsent()+
			` IS NOT NULL RETURNING place, turn, failures, target`, name, c.now, c.now+int64(sinkLease)).
			Scan(&place, &turn, &failures, &wrapped)
	}); errors.Is(err, sql.ErrNoRows) {
		return nil
	} else if err != nil {
		return err
	}
	attempt, cancel := context.WithTimeout(ctx, SendTimeout)
	defer cancel()
	batch, next, failure := s.nextBatch(attempt, name, wrapped, place)
	batch.Progress = new(Progress)
	if failure == nil && (batch.Events != nil || batch.Alert.ID != "") {
		failure = send(attempt, batch)
	}
	err := s.writing(context.WithoutCancel(ctx), func(c conn) error {
		const own = ` WHERE name = $1 AND turn = $2`
		if done := batch.Progress.Done; done > 0 {
			moved, err := c.affect(`UPDATE sinks SET place = $3`+own, name, turn, batch.rows[done-1])
			if moved == 0 { // whoever has taken over sends them again
				return err
			}
			if err := c.noteLoss(name, batch.Progress); err != nil {
				return err
			}
			failures = 0 // a sink that is only slow is tried again soon
		}
		switch {
		case failure == nil:
			return c.exec(`UPDATE sinks SET due = 0, place = $3, failures = 0, problem = '', delivered = $4`+own,
				name, turn, next, c.now)
		case ctx.Err() != nil: // this server is stopping, and another may go on at once
			return c.exec(`UPDATE sinks SET due = 0`+own, name, turn)
		}
		return c.exec(`UPDATE sinks SET due = $3, failures = failures + 1, problem = $4`+own,
			name, turn, c.now+int64(retryDelay(failures, failure)), storable(fmt.Sprintf("%.300v", failure)))
	})
	return errors.Join(failure, err)
}

func retryDelay(failures int, failure error) time.Duration {
	delay := firstRetry << min(failures, 20)
	var told interface{ RetryAfter() time.Duration }
	if errors.As(failure, &told) {
		delay = max(delay, told.RetryAfter())
	}
	return min(delay, longestRetry)
}

// nextBatch returns what follows a place, and the place after that.
func (s *Store) nextBatch(ctx context.Context, name string, wrapped []byte, place int64) (b Batch, _ int64, _ error) {
	settings, err := s.master.Unwrap(wrapped, "sink "+name)
	if err == nil {
		err = json.Unmarshal(settings, &b.Target)
	}
	if err != nil {
		return b, 0, fmt.Errorf("reading its settings: %w; set it again", err)
	}
	c := s.reading(ctx)
	table, _ := source(b.Kind)
	end, err := s.settled(c, table)
	if err != nil {
		return b, 0, err
	}
	last := end
	if b.Kind == admin.Webhook {
		if err = c.row(`SELECT id, body FROM alerts WHERE id > $1 AND id <= $2 ORDER BY id LIMIT 1`, place, end).
			Scan(&last, document{&b.Alert}); errors.Is(err, sql.ErrNoRows) {
			err = nil
		}
	} else {
		last, err = s.fillBatch(c, &b, name, place, end)
	}
	b.More = last < end
	return b, max(place, last), err
}

// settled returns an id of a table up to which no more rows can appear.
//
// PostgreSQL gives out ids before the commit, so a lower one may yet turn up. Whoever
// holds one is writing to the table by now, and this waits for those to finish.
func (s *Store) settled(c conn, table string) (last int64, err error) {
	if err := c.row(`SELECT coalesce(max(id), 0) FROM ` + table).Scan(&last); err != nil {
		return 0, err
	}
	var awaited []string
	for first := true; ; first = false {
		var writers []string
		if err := c.each(collect(&writers), s.db.SelectWriters(), table); err != nil {
			return 0, err
		}
		awaited = slices.DeleteFunc(writers, func(w string) bool { return !first && !slices.Contains(awaited, w) })
		if len(awaited) == 0 {
			return last, nil
		}
		time.Sleep(settleEvery)
	}
}

// fillBatch gives a batch events after one id and up to another, and returns the id that it reaches.
func (s *Store) fillBatch(c conn, b *Batch, sink string, after, last int64) (int64, error) {
	var w conditions
	w.add(`e.id > ? AND e.id <= ?`, after, last)
	page, err := c.findWhere(w, `e.id`, Paging{})
	if err != nil || len(page.Items) == 0 {
		return last, err
	}
	records, sealed, size := make([]admin.Record, 0, len(page.Items)), map[int64]*admin.Record{}, 0
	for _, e := range page.Items {
		if size >= batchBytes {
			break
		}
		records, b.rows, last = append(records, e.Record), append(b.rows, e.row), e.row
		if record := &records[len(records)-1]; e.contentBytes > 0 && b.Content {
			sealed[e.row], size = record, size+e.contentBytes
		} else if e.contentBytes > 0 {
			record.ContentWithheld, record.ContentExpired = true, false
		}
	}
	if b.Events = records; len(sealed) == 0 {
		return last, nil
	}
	if err := s.unseal(c, sealed); err != nil {
		return 0, err
	}
	return last, s.writing(c.ctx, func(c conn) error {
		return c.noteRead(Actor("sink "+sink), protocol.ReadForward, admin.Filter{}, sealed)
	})
}
