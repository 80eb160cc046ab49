package account

import (
	"context"
	"slices"

	"halofy-agent/agent/control"
	"halofy-agent/agent/health"
	"halofy-agent/hosts"
	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
)

// maxViewPages bounds an Overview. An export has every view.
const maxViewPages = 10

// Overview says what waits here, and what the server has. It holds no content, since a coding agent can ask too.
func (a *Account) Overview(ctx context.Context, _ control.None) (control.Overview, error) {
	overview := control.Overview{Waiting: []protocol.Held{}}
	client, key, err := a.signer()
	recorder := a.standing.Load().recorder
	if recorder == nil {
		return overview, errSignedOut
	}
	if err := recorder.Visit(func(e *event.Event) { overview.Waiting = tally(overview.Waiting, e) }); err != nil {
		return overview, err
	}

	var activity, more protocol.Activity
	if err == nil {
		activity, err = client.Activity(ctx, key.Signer(), protocol.ActivityQuery{})
	}
	for page := 1; err == nil && activity.Next != "" && page < maxViewPages; page++ {
		more, err = client.Activity(ctx, key.Signer(), protocol.ActivityQuery{After: activity.Next})
		activity.Views, activity.Next = append(activity.Views, more.Views...), more.Next
	}
	if overview.Unknown = health.Text(err); err == nil {
		overview.Server = &activity
	}
	return overview, nil
}

func tally(rows []protocol.Held, e *event.Event) []protocol.Held {
	i := slices.IndexFunc(rows, func(row protocol.Held) bool { return row.Host == e.Host && row.Type == e.Type })
	if i < 0 {
		i, rows = len(rows), append(rows, protocol.Held{Host: e.Host, Type: e.Type})
	}
	one := protocol.Held{Count: 1, Bytes: int64(e.Content.Size()), First: e.Time, Last: e.Time}
	one.Note(e, e.Cause == hosts.Relayed)
	if e.Content != nil {
		one.WithContent = 1
	}
	rows[i].Add(one)
	return rows
}

// Takeout asks for the person's approval of an export.
func (a *Account) Takeout(ctx context.Context, _ control.None) (protocol.Takeout, error) {
	client, key, err := a.signer()
	if err != nil {
		return protocol.Takeout{}, err
	}
	return client.Takeout(ctx, key.Signer())
}

// Export fetches a page of the person's records.
func (a *Account) Export(ctx context.Context, query protocol.ExportQuery) (protocol.Export, error) {
	client, key, err := a.signer()
	if err != nil {
		return protocol.Export{}, err
	}
	return client.Export(ctx, key.Signer(), query)
}
