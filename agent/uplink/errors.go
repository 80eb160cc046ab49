package uplink

import (
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/go-resty/resty/v2"

	"halofy-agent/protocol"
)

// Is reports whether err is the server's refusal with this code.
func Is(err error, code string) bool {
	problem, ok := errors.AsType[*protocol.Problem](err)
	return ok && problem.Code == code
}

// IsTLS reports whether something answered, but no trusted connection could be made with it.
func IsTLS(err error) bool {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	op, ok := errors.AsType[*net.OpError](err)
	alerted := ok && op.Op == "remote error" // crypto/tls has no other sign of the peer's alert
	return untrusted || notTLS || alerted || errors.Is(err, http.ErrSchemeMismatch)
}

// statusError is an answer with a status other than success, from the server or from a proxy.
type statusError struct {
	error      // a *protocol.Problem if the server sent one
	status     int
	retryAfter time.Duration
}

func (e *statusError) Unwrap() error { return e.error }

// refusal reads a failed answer. The time is the server's, if it gave one.
func (c *Client) refusal(answer *resty.Response, now time.Time) error {
	e := &statusError{status: answer.StatusCode()}
	after := answer.Header().Get("Retry-After")
	if seconds, err := strconv.ParseUint(after, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		e.retryAfter = time.Duration(seconds) * time.Second
	} else if date, err := http.ParseTime(after); err == nil {
		e.retryAfter = date.Sub(now)
	}

	var problem protocol.Problem
	switch {
	case json.Unmarshal(answer.Body(), &problem) == nil && problem.Code != "":
		e.error = &protocol.Problem{Code: printable(problem.Code), Description: printable(problem.Description)}
	case e.status < http.StatusBadRequest:
		e.error = c.garbled("a redirect, which is never followed")
	case e.status >= http.StatusInternalServerError || e.status == http.StatusTooManyRequests:
		e.error = fmt.Errorf("%s is down or busy (status %d); try again later", c.server, e.status)
	default:
		e.error = c.garbled(fmt.Sprintf("status %d (%s)", e.status, http.StatusText(e.status)))
	}
	return e
}

// printable makes text from the network safe for a terminal or a log.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, fmt.Sprintf("%.500s", text))
}

// statusOf returns the status of the answer that caused err, or 0.
func statusOf(err error) int {
	if e, ok := errors.AsType[*statusError](err); ok {
		return e.status
	}
	return 0
}
