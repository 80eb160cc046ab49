package uplink

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/go-resty/resty/v2"

	"halofy-agent/agent/clock"
	"halofy-agent/protocol"
	"halofy-agent/protocol/input"
)

const (
	// patience is how long a small request may take.
	patience = 30 * time.Second
	// maxAnswer and maxPolicy bound what is read of an answer, after decompression.
	maxAnswer = 4 << 20
	maxPolicy = 16 << 20
	// slowLink is the least speed, in bytes per second, that a large transfer is given time for.
	slowLink = 16 << 10

	jsonType = "application/json"
	formType = "application/x-www-form-urlencoded"
)

// A request is a POST, unless it says otherwise.
type request struct {
	method, path string
	key          ed25519.PrivateKey
	contentType  string
	headers      map[string]string
	body         []byte
	extra        time.Duration // how much longer than patience it may take
	limit        int           // of the answer, if not maxAnswer
}

// call sends a request and decodes its answer, which whole must accept.
func call[T any](ctx context.Context, c *Client, r request, whole func(*T) bool) (T, error) {
	var answer, none T
	body, err := c.send(ctx, r)
	if err != nil {
		return none, err
	}
	if json.Unmarshal(body, &answer) != nil || !whole(&answer) {
		return none, c.garbled("an answer that is cut short or not halofy-server's")
	}
	return answer, nil
}

// post is call for a request in JSON.
func post[T any](ctx context.Context, c *Client, r request, value any, whole func(*T) bool) (answer T, err error) {
	r.contentType = jsonType
	if r.body, err = json.Marshal(value); err != nil {
		return answer, fmt.Errorf("cannot encode the request for %s: %w", r.path, err)
	}
	return call(ctx, c, r, whole)
}

// send returns the body of a successful answer.
func (c *Client) send(ctx context.Context, r request) ([]byte, error) {
	body, err := c.sendOnce(ctx, r)
	if skew, known := c.Skew(); known && Is(err, protocol.StaleSignature) {
		c.offset.Store(int64(skew))
		return c.sendOnce(ctx, r)
	}
	return body, err
}

func (c *Client) sendOnce(ctx context.Context, r request) ([]byte, error) {
	limit := patience + r.extra
	ctx, cancel := context.WithTimeoutCause(ctx, limit,
		fmt.Errorf("no answer within %v: %w", limit, context.DeadlineExceeded))
	defer cancel()
	if r.path != protocol.InfoPath {
		ctx = context.WithValue(ctx, signingKey{}, signing{r.key, r.body})
	}
	out := c.rest.R().SetContext(ctx).SetHeaders(r.headers).SetResponseBodyLimit(cmp.Or(r.limit, maxAnswer))
	if r.body != nil {
		out.SetHeader("Content-Type", r.contentType).SetBody(r.body)
	}
	answer, err := out.Execute(cmp.Or(r.method, http.MethodPost), c.server+r.path)
	if errors.Is(err, resty.ErrResponseBodyTooLarge) {
		return nil, c.garbled("an answer that is too large, " + input.TooLarge(cmp.Or(r.limit, maxAnswer)).Error())
	} else if err != nil {
		return nil, c.unreached(err)
	}

	now := c.now()
	date, undated := http.ParseTime(answer.Header().Get("Date"))
	if undated == nil {
		c.skew.Store(new(date.Sub(now.Truncate(time.Second)))) // a Date has whole seconds
		now = date
	}
	switch {
	case !answer.IsSuccess():
		return nil, c.refusal(answer, now)
	case strings.HasPrefix(strings.ToLower(answer.Header().Get("Content-Type")), "text/html"):
		return nil, c.garbled("a web page")
	}
	if undated == nil {
		c.heard.Store(clock.Read(date))
	}
	return answer.Body(), nil
}

func (c *Client) garbled(what string) error {
	return fmt.Errorf("%s sent %s; check the server's URL, and whether a proxy or a network's sign-in page is in the way",
		c.server, what)
}

// unreached words the failure of a request that got no whole answer.
func (c *Client) unreached(err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err // without the method and URL
	}
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return c.garbled("an answer that is cut short")
	case IsTLS(err):
		return fmt.Errorf("cannot make a secure connection to %s: %w; check the URL, ca_file and this device's clock",
			c.server, err)
	}
	return fmt.Errorf("cannot reach %s: %w", c.server, err)
}
