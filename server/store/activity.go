package store

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
)

// Activity says what the server has of a person, and who has read it. It reads no content.
func (s *Store) Activity(ctx context.Context, email string, q protocol.ActivityQuery) (a protocol.Activity, err error) {
	views, err := s.Views(ctx, email, Paging{After: q.After})
	if a.Views, a.Next = views.Items, views.Next; err != nil || q.After != "" {
		return a, err
	}
	if a.Holdings, err = s.Holdings(ctx, email); err != nil {
		return a, err
	}
	c := s.reading(ctx)
	person, _, err := c.person(email)
	if err != nil {
		return a, err
	}
	if err := c.row(`SELECT (SELECT count(*) FROM subscriptions WHERE person = $1),
		(SELECT count(*) FROM memories WHERE person = $1),
		(SELECT coalesce(sum(files), 0) FROM setup_reports WHERE person = $1)`, person).
		Scan(&a.Plans, &a.Memories, &a.SetupFiles); err != nil {
		return a, err
	}
	a.SignIns = []protocol.SignedIn{}
	err = c.each(func(row scanner) error {
		var in protocol.SignedIn
		var facts protocol.Device
		err := row.Scan(&in.Device, document{&facts}, &in.Account, document{&in.Consent}, instant{&in.Since})
		in.Hostname = facts.Hostname
		a.SignIns = append(a.SignIns, in)
		return err
	}, `SELECT d.uid, h.facts, k.account, k.consent, k.created`+fromKeys+`JOIN health h ON h.device = d.id
		WHERE k.person = $1 AND k.revoked IS NULL ORDER BY k.id`, person)
	return a, err
}

// part is one kind of record in an export.
type part func(Paging) (protocol.Export, error)

// OwnExport returns a page of all that the server has of an account's person, from all of their devices.
// Content comes only with the ticket of a takeout that they have approved.
func (s *Store) OwnExport(ctx context.Context, a Account, q protocol.ExportQuery) (page protocol.Export, err error) {
	if q.Ticket != "" {
		if approved, err := s.reading(ctx).approvedTakeout(a, q.Ticket); !approved {
			return protocol.Export{Pending: true}, err
		}
	}
	parts := s.exportParts(ctx, a, q.Ticket != "")
	number, after, _ := strings.Cut(q.After, ":")
	var i int
	if _, err := fmt.Sscan(number, &i); err != nil && q.After != "" || i < 0 || i >= len(parts) {
		return page, badCursor()
	}
	if page, err = parts[i](Paging{After: after}); page.Next == "" {
		i++
	}
	if i < len(parts) {
		page.Next = fmt.Sprint(i, ":", page.Next)
	}
	return page, err
}

func (s *Store) exportParts(ctx context.Context, a Account, withContent bool) []part {
	email := a.Person.Email
	own := As(ctx, Caller{Name: Actor(email), Email: email, Using: admin.Self, person: a.person})
	setups := s.Setups
	if withContent {
		setups = s.SetupReports
	}
	parts := []part{
		exporting("", func(p Paging) (admin.Page[admin.Record], error) {
			if withContent { // not as the person, so that it is among their views
				return s.Export(ctx, Actor(email), admin.Filter{Person: email}, p)
			}
			return s.Metadata(own, admin.Filter{Person: email}, p)
		}),
		exporting("sign_in", func(p Paging) (admin.Page[admin.Key], error) { return s.Keys(own, email, p) }),
		exporting("subscription", func(p Paging) (admin.Page[admin.Subscription], error) {
			return s.Subscriptions(own, admin.Filter{Person: email}, p)
		}),
		exporting("setup", func(p Paging) (admin.Page[admin.Setup], error) {
			return setups(own, admin.SetupQuery{Person: email}, p)
		}),
	}
	if withContent {
		parts = append(parts, exporting("memory", func(p Paging) (admin.Page[admin.Memory], error) {
			p.Limit = 100 // of the longest, that is within MaxPageBytes
			return s.OwnMemories(ctx, a, p)
		}))
	}
	return append(parts, exporting("view", func(p Paging) (admin.Page[protocol.View], error) {
		return s.Views(own, email, p)
	}))
}

// exporting makes a part of a list. Its records are given a type, unless they have their own.
func exporting[T any](kind string, list func(Paging) (admin.Page[T], error)) part {
	return func(p Paging) (protocol.Export, error) {
		items, err := list(p)
		page := protocol.Export{Records: []json.RawMessage{}, Next: items.Next}
		for i := 0; i < len(items.Items) && err == nil; i++ {
			var record any = items.Items[i]
			if kind != "" {
				record = map[string]any{"type": kind, kind: record}
			}
			var line bytes.Buffer
			encoder := json.NewEncoder(&line)
			encoder.SetEscapeHTML(false)
			err = encoder.Encode(record)
			page.Records = append(page.Records, line.Bytes())
		}
		return page, err
	}
}
