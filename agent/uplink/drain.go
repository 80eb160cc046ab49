package uplink

import (
	"bytes"
	"cmp"
	"context"
	"crypto/ed25519"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"time"

	"halofy-agent/agent/queue"
	"halofy-agent/protocol"
)

const (
	// batchBytes is the size at which a batch is full. A larger event goes alone.
	batchBytes = 4 << 20
	// neverTooLarge is the size of an upload that only a broken proxy calls too
	// large. Believing that would empty the queue and lose even the gaps.
	neverTooLarge = 1 << 10
)

// Drain uploads a queue until it is empty, or until the first failure.
func (c *Client) Drain(ctx context.Context, key ed25519.PrivateKey, q *queue.Queue) error {
	var unsaved error // a full disk does not stop the uploads, which are what frees it
	for limit := batchBytes; ; {
		batch, err := q.Peek(protocol.MaxBatch, limit)
		if err != nil || len(batch.Events) == 0 {
			return cmp.Or(err, unsaved)
		}
		size := 0
		for _, e := range batch.Events {
			size += len(e)
		}

		refused, err := c.Upload(ctx, key, batch)
		tooLarge := statusOf(err) == http.StatusRequestEntityTooLarge
		switch {
		case tooLarge && len(batch.Events) > 1:
			limit = size / 2
			continue
		case tooLarge && size > neverTooLarge:
			slog.WarnContext(ctx, "an event is too large to upload", "id", batch.IDs[0], "bytes", size)
			refused, limit = []int{0}, batchBytes
		case err != nil:
			return err
		}
		unsaved = q.Ack(batch, refused)
	}
}

// Upload sends one batch, and returns the indexes of the events that the server refused.
// It fails unless the server has named a fate for every event, in order.
func (c *Client) Upload(ctx context.Context, key ed25519.PrivateKey, batch queue.Batch) (refused []int, err error) {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false) // the events go as they were queued
	if err := encoder.Encode(protocol.Batch{Events: batch.Events}); err != nil {
		return nil, fmt.Errorf("cannot encode a batch: %w", err)
	}
	r := request{path: protocol.EventsPath, key: key, contentType: jsonType, body: body.Bytes()}
	r.extra = time.Duration(body.Len()/slowLink) * time.Second
	ack, err := call(ctx, c, r, func(ack *protocol.Ack) bool { return answers(ack, batch.IDs) })
	for i, result := range ack.Results {
		if result.Fate == protocol.Refused {
			slog.WarnContext(ctx, "the server refused an event", "id", result.ID, "reason", printable(result.Reason))
			refused = append(refused, i)
		}
	}
	return refused, err
}

func answers(ack *protocol.Ack, ids []string) bool {
	return slices.EqualFunc(ack.Results, ids, func(r protocol.Result, id string) bool {
		return r.ID == id && (r.Fate == protocol.Accepted || r.Fate == protocol.Duplicate || r.Fate == protocol.Refused)
	})
}
