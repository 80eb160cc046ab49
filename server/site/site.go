// Package site is what the API and the pages both know about a running server:
// its settings, who is calling, and how a refusal or a fault is answered.
package site

import (
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net/http"
	"net/netip"
	"strings"
	"time"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
	"halofy-agent/server/sso"
	"halofy-agent/server/store"
)

// The paths of the pages that the API links to.
const (
	SignInPath  = "/signin"
	ConnectPath = "/connect"
	InvitePath  = "/invite/" // followed by the invitation's secret
	GrantPath   = "/grant/"  // followed by the request's secret
)

// Site is one running server.
type Site struct {
	Store        *store.Store
	Log          *slog.Logger
	URL          string // the public address, with no path
	Organization string
	BehindProxy  bool
	Provider     *sso.Provider // nil where people have passwords

	guesses turns
}

// Disclosure returns what consent screens say.
func (s *Site) Disclosure() protocol.Disclosure {
	promise := s.Store.Promise()
	return protocol.Disclosure{
		Version: promise.Disclosure, Since: promise.Since, Organization: s.Organization, RetentionDays: promise.Days,
	}
}

// Address returns where a request came from, for rate limits. An IPv6 address
// stands for its whole /64, since one computer can use all of that.
func (s *Site) Address(r *http.Request) string {
	from := r.RemoteAddr
	if forwarded := strings.Join(r.Header.Values("X-Forwarded-For"), ","); s.BehindProxy && forwarded != "" {
		// The proxy wrote the last entry. The caller could have written any other.
		from = strings.TrimSpace(forwarded[strings.LastIndexByte(forwarded, ',')+1:])
	}
	address, err := netip.ParseAddr(from)
	if err != nil {
		withPort, _ := netip.ParseAddrPort(from) // all that cannot be read share one allowance
		address = withPort.Addr()
	}
	if address = address.Unmap(); address.Is6() {
		return netip.PrefixFrom(address, 64).Masked().String()
	}
	return address.String()
}

// Busy is the error for a request that there is no room for now.
type Busy struct{ After time.Duration }

func (Busy) Error() string { return "the server is busy; try again shortly" }

// Explain returns the status and Problem with which to answer err, and sets the
// headers that go with them. A fault is logged, and its cause is not sent.
func (s *Site) Explain(w http.ResponseWriter, r *http.Request, err error) (int, *protocol.Problem) {
	if busy, ok := errors.AsType[Busy](err); ok {
		w.Header().Set("Retry-After", fmt.Sprint(math.Ceil(busy.After.Seconds())))
		return http.StatusServiceUnavailable, &protocol.Problem{Code: admin.Busy, Description: busy.Error()}
	}
	problem, refused := errors.AsType[*protocol.Problem](err)
	if !refused {
		if r.Context().Err() == nil {
			// The pattern, since a path or query may hold a secret.
			s.Log.Error("a request failed", "route", r.Pattern, "error", err)
		}
		return http.StatusInternalServerError, &protocol.Problem{
			Code: admin.ServerError, Description: "the server could not do that; try again, and if it lasts see its log",
		}
	}
	switch problem.Code {
	case protocol.BadSignature, protocol.StaleSignature, protocol.Replayed, protocol.UnknownKey, admin.Unauthorized:
		return http.StatusUnauthorized, problem
	case protocol.RevokedKey, admin.Forbidden:
		return http.StatusForbidden, problem
	case admin.NotFound:
		return http.StatusNotFound, problem
	case admin.Conflict:
		return http.StatusConflict, problem
	case protocol.TooLarge:
		return http.StatusRequestEntityTooLarge, problem
	case admin.RateLimited:
		w.Header().Set("Retry-After", "60")
		return http.StatusTooManyRequests, problem
	default:
		return http.StatusBadRequest, problem
	}
}
