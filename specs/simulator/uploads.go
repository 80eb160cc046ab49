package simulator

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/specs/fleet"
)

// uploaders is how many uploads are under way at once.
const uploaders = 32

// Uploads are batches of events, each from another account. They are signed beforehand,
// since real devices do not share the server's cores.
type Uploads struct {
	Events, Bytes int

	client   *Client
	requests []*http.Request
	size     int
}

// PrepareUploads makes up conversations of the present moment, and cuts them into batches of one size.
func PrepareUploads(ctx context.Context, url string, f *fleet.Fleet, events, size int) (*Uploads, error) {
	u := &Uploads{client: NewClient(url, uploaders), size: size}
	sharing := slices.DeleteFunc(slices.Clone(f.Devices), func(d *fleet.Device) bool { return !d.Shares() })
	const stride = 7919 // a prime, so that neighbours in the database do not upload together
	for n := 0; u.Events < events; n++ {
		d := sharing[n*stride%len(sharing)]
		var batch []*event.Event
		for len(batch) < size {
			batch = append(batch, f.Conversation(d, rand.Text(), time.Now())...)
		}
		for i, e := range batch {
			if e.Type == event.ToolResult && e.Tool.Kind == event.Read {
				e.Content.Output = sourceFile(n + i)
			}
		}
		request, err := u.client.Sign(ctx, d.AccountKey, protocol.EventsPath, map[string]any{"events": batch[:size]})
		if err != nil {
			return nil, err
		}
		u.requests, u.Events, u.Bytes = append(u.requests, request), u.Events+size, u.Bytes+int(request.ContentLength)
	}
	return u, nil
}

// sourceFile returns what a tool has read: up to 4 KB, with names of its own.
func sourceFile(n int) json.RawMessage {
	var text strings.Builder
	for line := range n * 31 % 50 {
		fmt.Fprintf(&text, "\tif err := order%d.Apply(ctx, step%d); err != nil {\n\t\treturn err\n\t}\n", n, line)
	}
	encoded, _ := json.Marshal(map[string]string{"content": text.String()}) // strings always encode
	return encoded
}

// Send sends them as fast as they are taken, and returns how long it was until all were acknowledged.
func (u *Uploads) Send() (time.Duration, error) {
	defer u.client.Close()
	var all errgroup.Group
	all.SetLimit(uploaders)
	start := time.Now()
	for _, request := range u.requests {
		all.Go(func() error {
			ack, err := u.client.Send(request)
			if err == nil && bytes.Count(ack, []byte(`"`+protocol.Accepted+`"`)) != u.size {
				err = fmt.Errorf("not every event was accepted: %.300s", ack)
			}
			return err
		})
	}
	err := all.Wait()
	return time.Since(start), err
}
