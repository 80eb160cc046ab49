package health

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"halofy-agent/agent/adapters"
	"halofy-agent/agent/consent"
	"halofy-agent/agent/ipc"
	"halofy-agent/hosts"
	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
)

// stuckAfter is how long events may wait before it is worth a finding.
const stuckAfter = 10 * time.Minute

// startingUp is how long a host may run before its silence is worth a finding.
const startingUp = 10 * time.Second

// machine reports machine-wide hooks that are in trouble. Those that are not
// show up with the accounts that use them.
func (e exam) machine(f Facts) {
	for _, e.host = range slices.Sorted(maps.Keys(f.Machine)) {
		if setup := f.Machine[e.host]; setup.State != hosts.Configured {
			e.hooks(setup, "machine-wide")
		}
	}
}

func (e exam) examineAccount(f Facts, a Account) {
	if a.Gone {
		e.found("account.gone", "it was deleted, or its directory is out of reach")
		e.queue(a)
		return
	}
	e.consent(a)
	e.budget(a)
	e.queue(a)
	defer e.content(a)
	if len(a.Off) > 0 {
		e.found("policy.switched_off", "switched off: %s", strings.Join(a.Off, ", "))
	}
	if a.SnapshotError != "" {
		e.found("service.no_snapshot", "nothing would be captured during an outage: %s", a.SnapshotError)
	}
	if a.StoreError != "" {
		e.found("disk.unwritable", "a restart would forget the latest changes to its consent: %s", a.StoreError)
	}
	if a.TranscriptError != "" {
		e.found("transcript.unreadable", "%s", a.TranscriptError)
	}
	if len(a.Hosts)+len(a.Installations) == 0 {
		e.found("host.none", "no coding agent was found")
	}
	for _, in := range a.Installations {
		if e.host = in.Host; in.Ungoverned {
			e.found("host.ungoverned", "it is installed, and is not governed")
		}
	}
	for _, e.host = range slices.Sorted(maps.Keys(a.Hosts)) {
		e.version(a.Hosts[e.host])
		connected, started := !a.Hosts[e.host].LastHook.IsZero(), time.Time{}
		for _, in := range a.Installations {
			if in.Host == e.host {
				e.installation(f, in)
				e.pin(f, in.Pin)
				connected = connected || in.Entry != ""
				started = in.Started
			}
		}
		if connected {
			e.activity(f, a.Hosts[e.host], started)
		}
		if len(a.Consent.Categories) > 0 && !a.Consent.Names(e.host) {
			e.found("consent.new_host", "your consent does not name it, so nothing of it is shared")
		}
	}
}

func (e exam) consent(a Account) {
	switch {
	case a.Person.ID == "" && a.Revoked:
		e.found("consent.revoked", "an administrator has ended this account's sign-in")
	case a.Person.ID == "":
		e.found("consent.signed_out", "not signed in, so no conversation is shared")
	case len(a.Consent.Categories) == 0:
		e.found("consent.declined", "%s shares nothing", a.Person.Email)
	case a.Consent.Outdated:
		e.found("consent.outdated", "the terms have changed since %s agreed, so nothing is shared", a.Person.Email)
	case a.Consent.Paused:
		e.found("consent.paused", "%s has paused sharing", a.Person.Email)
	case time.Until(a.Consent.From) > time.Minute:
		e.found("consent.ahead", "%s agreed while the clock was fast, so replies and tokens may be left out for %s",
			a.Person.Email, Span(time.Until(a.Consent.From)))
	default:
		e.found("consent.given", "%s shares %s", a.Person.Email, consent.Format(a.Consent.Categories))
	}
}

func (e exam) budget(a Account) {
	switch limits := Count(len(a.Budget.Limits), "limit"); {
	case len(a.Budget.Limits) == 0:
	case !slices.Contains(a.Consent.Categories, event.TokenUsage):
		e.found("budget.unmetered", "under %s, but its tokens are not counted", limits)
	case !a.Budget.Failing.IsZero():
		e.found("budget.failing", "under %s; checks began to fail %s", limits, Ago(a.Budget.Failing))
	default:
		e.found("budget.checked", "under %s; `halofy-agent usage` shows what is spent", limits)
	}
}

func (e exam) queue(a Account) {
	switch q := a.Queue; {
	case q == nil:
		e.found("queue.unchecked", "only the service can look at it")
	case q.OpenError != "":
		e.found("queue.unreadable", "nothing is captured or sent: %s", q.OpenError)
	case q.WriteError != "":
		e.found("queue.unwritable", "events are being lost: %s", q.WriteError)
	case q.Events == 0:
		e.found("queue.flowing", "empty")
	case q.SendError != "" || time.Since(q.Oldest) > stuckAfter:
		e.found("queue.stuck", "%s waiting, the oldest for %s: %s",
			Count(q.Events, "event"), Span(time.Since(q.Oldest)), cmp.Or(q.SendError, "not sent yet"))
	default:
		e.found("queue.flowing", "%s about to be sent", Count(q.Events, "event"))
	}
	if a.Spooled > 0 {
		e.found("queue.spooled", "%s ran while the service was down, and wait to be handed over", Count(a.Spooled, "hook"))
	}
}

func (e exam) version(h Host) {
	switch {
	case h.Review == protocol.Rejected:
		e.found("host.rejected", "version %s is rejected by your organization", h.Version)
	case h.Review == protocol.Reviewed:
		e.found("host.reviewed", "version %s, reviewed", h.Version)
	case h.Version == "":
		e.found("host.unreviewed", "its version could not be read")
	default:
		e.found("host.unreviewed", "version %s has not been reviewed", h.Version)
	}
}

func (e exam) installation(f Facts, in adapters.Installation) {
	machine, installed := f.Machine[in.Host]
	switch {
	case in.Entry == "" && in.Hooks.State == hosts.Missing, in.Entry == ipc.MachineEntry && !installed:
		e.found("hooks.not_connected", "no hooks are installed for %s", in.Profile)
	case in.Entry != ipc.MachineEntry:
		e.hooks(in.Hooks, "in "+in.Profile)
	case machine.State == hosts.Configured: // otherwise it is among the device's findings
		e.hooks(in.Hooks, "machine-wide")
	}
	if in.Displaced != nil {
		finding := e.found("hooks.displaced", "this account's own hooks stand in: %s", in.Displaced.Cause)
		finding.Remedy = cmp.Or(in.Displaced.Remedy, finding.Remedy)
	}
}

func (e exam) hooks(setup hosts.Setup, where string) {
	if setup.State == hosts.Configured {
		e.found("hooks.configured", "configured %s", where)
		return
	}
	code := map[hosts.State]string{hosts.Missing: "hooks.missing", hosts.Blocked: "hooks.blocked"}[setup.State]
	finding := e.found(cmp.Or(code, "hooks.unchecked"), "%s", cmp.Or(setup.Cause, "not configured "+where))
	if setup.State != hosts.Missing {
		finding.Remedy = cmp.Or(setup.Remedy, finding.Remedy)
	}
}

func (e exam) activity(f Facts, h Host, started time.Time) {
	switch {
	case f.Down != "":
		e.found("hooks.silent", "only the service knows when one last fired").Remedy = checkAgain
	case h.LastHook.Before(started) && time.Since(started) > startingUp:
		e.found("hooks.running_silent", "it has been running for %s, and no hook has fired since", Span(time.Since(started)))
	case h.LastHook.IsZero():
		e.found("hooks.silent", "none has fired yet")
	default:
		e.found("hooks.fired", "last fired %s", Ago(h.LastHook))
	}
	if h.Stray {
		e.found("hooks.other_profile",
			"last used with another profile, which is not shared; `halofy-agent install %s` there shares it", e.host)
	}
	if time.Since(h.LastDrift) < 24*time.Hour {
		e.found("hooks.unreadable", "a payload could not be read %s, and left a gap", Ago(h.LastDrift))
	}
}
