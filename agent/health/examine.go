package health

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"halofy-agent/protocol"
)

// exam collects findings about one account and host, or about the device.
type exam struct {
	findings      *[]protocol.Finding
	codes         []Code
	account, host string
}

// Examine returns a finding for every check, in the order that doctor shows them.
func Examine(f Facts) []protocol.Finding {
	var findings []protocol.Finding
	e := exam{findings: &findings, codes: Codes()}
	e.service(f)
	if e.config(f) {
		e.server(f.Link)
		e.enrollment(f)
	}
	e.policy(f.Link)
	e.gateway(f)
	e.machine(f)
	for _, account := range f.Accounts {
		if e.account = account.Name; !account.Bystander() {
			e.examineAccount(f, account)
		}
	}
	for _, e.account = range slices.Sorted(maps.Keys(f.Unseen)) {
		e.found("account.unseen", "it has a profile of %s, and has never contacted the service",
			strings.Join(f.Unseen[e.account], ", "))
	}
	return findings
}

// found adds a finding, and returns it so that its remedy can be made more exact.
func (e exam) found(name, format string, args ...any) *protocol.Finding {
	code := declared(e.codes, name)
	*e.findings = append(*e.findings, protocol.Finding{
		Code: name, Status: code.Status, Account: e.account, Host: e.host,
		Message: fmt.Sprintf(format, args...), Remedy: code.Remedy,
	})
	return &(*e.findings)[len(*e.findings)-1]
}

func (e exam) service(f Facts) {
	scope := "for this account alone"
	if f.Managed {
		scope = "machine-wide"
	}
	switch {
	case f.Barred:
		e.found("service.flooded", "it turns this account away, since one of its programs floods the socket")
	case f.Down != "":
		e.found("service.down", "not answering (%s, in %s)", scope, f.State)
	case f.Agent != protocol.Version:
		e.found("service.outdated", "%s is running, but %s is installed", f.Agent, protocol.Version)
	default:
		e.found("service.running", "%s, running %s, in %s", f.Agent, scope, f.State)
	}
	if f.Disabled {
		e.found("service.disabled", "it will not start at boot")
	}
	if f.HookError != "" {
		e.found("service.no_hook", "hosts cannot run the hook: %s", f.HookError)
	}
	if f.StateError != "" {
		e.found("state.unreadable", "%s", f.StateError)
	}
	if f.DiskError != "" {
		e.found("disk.unwritable", "%s", f.DiskError)
	}
	if f.Link.SnapshotError != "" {
		e.found("service.no_snapshot", "hooks may decide from old facts during an outage: %s", f.Link.SnapshotError)
	}
}

func (e exam) config(f Facts) (hasServer bool) {
	switch l := f.Link; {
	case l.ConfigError != "":
		e.found("config.invalid", "%s", l.ConfigError)
	case l.Server == "":
		e.found("config.no_server", "no server is set")
	default:
		e.found("config.loaded", "the server is %s", l.Server)
	}
	if f.Link.Exposed != "" {
		e.found("config.exposed", "accounts may be able to read its secrets: %s", f.Link.Exposed)
	}
	return f.Link.Server != ""
}

func (e exam) server(l Link) {
	reached := !l.Contact.Time.IsZero() && l.Contact.Error == "" || l.Contact.Answered
	switch {
	case l.Contact.Answered:
		e.found("server.failing", "it answers, but does not take a heartbeat: %s", l.Contact.Error)
	case reached:
		e.found("server.reachable", "reachable")
	case l.Contact.Time.IsZero():
		e.found("server.unchecked", "not tried")
	case l.Contact.TLS:
		e.found("server.unchecked", "not asked, because its certificate is not trusted")
	default:
		e.found("server.unreachable", "%s", l.Contact.Error)
	}

	switch {
	case strings.HasPrefix(l.Server, "http:"):
		e.found("tls.loopback", "not needed on loopback")
	case reached:
		e.found("tls.trusted", "the server's certificate is trusted")
	case l.Contact.TLS:
		e.found("tls.untrusted", "%s", l.Contact.Error)
	default:
		e.found("tls.unchecked", "could not be checked")
	}

	switch {
	case l.Skew == nil:
		e.found("clock.unchecked", "could not be compared with the server's")
	case *l.Skew > time.Minute:
		e.found("clock.wrong", "%s behind the server's", Span(*l.Skew))
	case *l.Skew < -time.Minute:
		e.found("clock.wrong", "%s ahead of the server's", Span(-*l.Skew))
	default:
		e.found("clock.right", "agrees with the server's")
	}
}

func (e exam) enrollment(f Facts) {
	switch l := f.Link; {
	case l.Retired:
		e.found("enrollment.retired", "this device was retired")
	case l.EnrollError != "":
		e.found("enrollment.refused", "%s", l.EnrollError)
	case l.Device != "":
		e.found("enrollment.done", "enrolled as %s", l.Device)
	case l.HasToken:
		e.found("enrollment.pending", "not enrolled yet").Remedy = "It enrolls by itself once it reaches the server."
	case f.Managed && f.Down == "": // only the service knows for every account whether there is a token
		e.found("enrollment.no_token", "not enrolled, and there is no token to enroll with")
	default:
		e.found("enrollment.pending", "not enrolled")
	}
}

func (e exam) policy(l Link) {
	inForce := fmt.Sprintf("revision %d is in force", l.Revision)
	if l.Revision == 0 {
		inForce = "the default policy is in force"
	}
	switch wanted := cmp.Or(l.Wanted, l.Revision); {
	case l.PolicyLost:
		e.found("policy.damaged", "%s; %s", inForce, l.PolicyError)
	case l.PolicyError != "":
		e.found("policy.rejected", "%s; %s", inForce, l.PolicyError)
	case wanted > l.Revision:
		e.found("policy.behind", "%s, but the server has %d", inForce, wanted)
	case wanted < l.Revision:
		e.found("policy.ahead", "%s, but the server has only %d", inForce, wanted)
	default:
		e.found("policy.current", "%s", inForce)
	}
}

// Span words a duration as roughly as a person would.
func Span(d time.Duration) string {
	for _, unit := range []struct {
		size time.Duration
		name string
	}{{24 * time.Hour, "day"}, {time.Hour, "hour"}, {time.Minute, "minute"}} {
		if d >= 2*unit.size {
			return Count(int(d.Round(unit.size)/unit.size), unit.name)
		}
	}
	return Count(int(max(d, 0).Round(time.Second)/time.Second), "second")
}

// Ago words a time in the past.
func Ago(t time.Time) string {
	if time.Since(t) < 2*time.Second {
		return "just now"
	}
	return Span(time.Since(t)) + " ago"
}

// Count words a number of things.
func Count(n int, noun string) string { return english.Plural(n, noun, "") }
