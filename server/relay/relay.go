// Package relay sends the server's records to other systems: events as OTLP logs, and alerts as webhooks.
//
// Package store keeps each sink's place, lease and retries, so that any number of servers
// may run a Relay, and one may stop at any moment. This package is only the wire formats.
package relay

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"time"

	"github.com/go-resty/resty/v2"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
	"halofy-agent/server/store"
)

const maxAnswer = 1 << 20

// Relay is one server's part in the sending.
type Relay struct {
	store   *store.Store
	log     *slog.Logger
	server  string // its public address
	client  *resty.Client
	sending sync.WaitGroup
}

// New returns a Relay for the server at a public address.
func New(db *store.Store, log *slog.Logger, server string) *Relay {
	// A redirect could take the headers elsewhere. resty's warning about plain HTTP is for loopback here.
	client := resty.New().SetRedirectPolicy(resty.NoRedirectPolicy()).SetDisableWarn(true).SetCookieJar(nil).
		SetResponseBodyLimit(maxAnswer).SetHeader("User-Agent", "halofy-server/"+protocol.Version)
	return &Relay{store: db, log: log, server: server, client: client}
}

// Start begins sending to each sink that is due. They go on apart, so that a slow one holds up no other.
func (r *Relay) Start(ctx context.Context) error {
	due, err := r.store.DueSinks(ctx)
	for _, name := range due {
		r.sending.Go(func() { r.drain(ctx, name) })
	}
	return err
}

// Wait returns when all sending has stopped, which it does soon after Start's context ends.
func (r *Relay) Wait() {
	r.sending.Wait()
	r.client.GetClient().CloseIdleConnections()
}

func (r *Relay) drain(ctx context.Context, name string) {
	// The last few wait for the next Start, so that a busy fleet's events go in batches.
	for more := true; more; {
		more = false
		err := r.store.Deliver(ctx, name, func(ctx context.Context, b store.Batch) error {
			if more = b.More; b.Kind == admin.Webhook {
				return r.sendAlert(ctx, b.Target, b.Alert)
			}
			err := r.sendEvents(ctx, b.Target, b.Events, b.Progress)
			if p := b.Progress; len(p.Refused) > 0 || p.Rejected > 0 {
				r.log.Error("a collector did not take some events; see its log",
					"sink", name, "refused", len(p.Refused), "dropped", p.Rejected)
			}
			return err
		})
		if err != nil {
			if ctx.Err() == nil {
				r.log.Warn("a sink was not reached, and will be tried again", "sink", name, "error", err)
			}
			return
		}
	}
}

// refusal is an answer that is not a success.
type refusal struct {
	status int
	wait   time.Duration
}

func (r refusal) Error() string {
	return fmt.Sprintf("it answered %d %s", r.status, http.StatusText(r.status))
}

// RetryAfter is how long the sink asked to be left alone.
func (r refusal) RetryAfter() time.Duration { return r.wait }

// post returns the body of a successful answer.
func (r *Relay) post(ctx context.Context, to store.Target, headers map[string]string, body []byte) ([]byte, error) {
	answer, err := r.client.R().SetContext(ctx).SetHeaders(to.Headers).SetHeaders(headers).SetBody(body).Post(to.URL)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return nil, failure.Err // without the address, whose path may be a secret
	} else if err != nil {
		return nil, err
	}
	if !answer.IsSuccess() {
		return nil, refusal{answer.StatusCode(), r.waitFor(answer.Header().Get("Retry-After"))}
	}
	return answer.Body(), nil
}

// waitFor reads Retry-After, which is a date or a number of seconds.
func (r *Relay) waitFor(header string) time.Duration {
	if date, err := http.ParseTime(header); err == nil {
		return date.Sub(r.store.Now())
	}
	seconds, _ := strconv.ParseInt(header, 10, 32)
	return time.Duration(seconds) * time.Second
}
