package dashboard

import (
	"cmp"
	"fmt"
	"strings"

	"halofy-agent/protocol/event"
)

// label returns the words for a state of any kind.
func label(state any) string {
	name := fmt.Sprint(state)
	switch name {
	case "firing":
		return "hooks firing"
	case "ok":
		return "healthy"
	case "api-key":
		return "API key"
	case "unavailable":
		return "could not be determined"
	case "unreported":
		return "not reported"
	}
	return strings.NewReplacer("-", " ", "_", " ").Replace(name)
}

// tone returns the class that colours a state of any kind. Its words always say the same.
func tone(state any) string {
	switch fmt.Sprint(state) {
	case "ok", "reviewed", "current", "configured", "synced", "approved", "granted", "firing":
		return "good"
	case "warning", "unreviewed", "outdated", "behind", "ahead", "asked", "warned",
		"pending", "paused", "restart_required":
		return "warn"
	case "failed", "rejected", "missing", "blocked", "denied", "needs_attention":
		return "bad"
	case "would-deny", "would-ask", "would-warn", "subscription":
		return "info"
	}
	return "plain"
}

// finding says what a code of doctor's means. A heartbeat carries only the code and its remedy,
// and a newer agent's may be unknown here.
func finding(code string) string {
	return cmp.Or(findingWords()[code], strings.NewReplacer(".", ": ", "_", " ").Replace(code))
}

func findingWords() map[string]string {
	return map[string]string{
		"agent.outdated":        "halofy-agent is older than the server",
		"service.down":          "The service is down",
		"service.flooded":       "A program floods the service",
		"service.outdated":      "The service has not restarted since its upgrade",
		"service.disabled":      "The service will not start at boot",
		"service.no_hook":       "halofy-hook cannot be run",
		"service.no_snapshot":   "The outage snapshot cannot be written",
		"disk.unwritable":       "The service cannot write its state",
		"state.unreadable":      "The service cannot read its state",
		"config.invalid":        "The settings do not load",
		"config.exposed":        "Accounts can read the enrollment token",
		"config.no_server":      "No server is set",
		"server.unreachable":    "The server could not be reached",
		"server.failing":        "The server did not take a heartbeat",
		"server.unchecked":      "The server was not tried",
		"tls.untrusted":         "The server's certificate is not trusted",
		"tls.unchecked":         "The server's certificate was not checked",
		"enrollment.pending":    "The device has not enrolled",
		"enrollment.no_token":   "The device has no enrollment token",
		"enrollment.refused":    "The enrollment was refused",
		"enrollment.retired":    "The device was retired",
		"gateway.failed":        "The gateway is not working",
		"gateway.down":          "The gateway is down",
		"gateway.unpinned":      "A coding agent bypasses the gateway",
		"gateway.unsupported":   "A coding agent cannot use the gateway",
		"gateway.proxied":       "Requests for the gateway go to a proxy",
		"gateway.port_open":     "Another account could pose as the gateway",
		"content.attention":     "Something is in the way of published content",
		"content.pending":       "Published content is not in place",
		"content.unsupported":   "A coding agent has no place for some content",
		"clock.wrong":           "The clock is wrong",
		"clock.unchecked":       "The clock was not checked",
		"policy.behind":         "The newest policy has not been fetched",
		"policy.ahead":          "Its policy is newer than the server's",
		"policy.damaged":        "The stored policy is damaged",
		"policy.rejected":       "The newest policy was rejected",
		"policy.switched_off":   "Something is switched off",
		"account.unseen":        "An account has never contacted the service",
		"account.gone":          "An account is gone",
		"consent.signed_out":    "Nobody is signed in",
		"consent.paused":        "Sharing is paused",
		"consent.outdated":      "The person has not agreed to the new terms",
		"consent.ahead":         "The person agreed while the clock was fast",
		"consent.revoked":       "A sign-in was revoked",
		"consent.new_host":      "A coding agent is not covered by the consent",
		"budget.failing":        "A budget cannot be checked",
		"budget.unmetered":      "A budget applies, and tokens are not shared",
		"queue.stuck":           "Events are not being sent",
		"queue.unwritable":      "Events are being lost",
		"queue.unreadable":      "The queue cannot be opened",
		"queue.spooled":         "Events from an outage are waiting",
		"queue.unchecked":       "The queue was not checked",
		"transcript.unreadable": "A transcript cannot be read",
		"host.ungoverned":       "A coding agent has no adapter",
		"host.unreviewed":       "A coding agent's version is unreviewed",
		"host.rejected":         "A coding agent's version is rejected",
		"hooks.missing":         "Hooks were removed or altered",
		"hooks.blocked":         "Hooks cannot be installed",
		"hooks.unchecked":       "Hooks could not be checked",
		"hooks.not_connected":   "Hooks are not installed",
		"hooks.displaced":       "Company settings displace the hooks",
		"hooks.silent":          "No hook has fired yet",
		"hooks.running_silent":  "A coding agent runs, and no hook fires",
		"hooks.unreadable":      "A hook sent something unknown",
		"probe.silent":          "No hook fired in a trial",
		"probe.unchecked":       "A trial of the hooks did not run",
		"probe.unsupported":     "A coding agent cannot be tried",
	}
}

// gapWords says what is missing from a conversation, and why.
func gapWords(m *event.Missing) string {
	if m == nil {
		return "Something is missing here."
	}
	what := "Something is"
	switch noun := label(cmp.Or(m.Of, "event")); {
	case m.Of == event.Usage:
		what = "Token usage is"
	case m.Count > 1:
		what = count(m.Count, noun) + " are"
	case m.Of != "" || m.Count == 1:
		what = "One " + noun + " is"
	}
	return what + " missing here: " + cmp.Or(map[event.Reason]string{
		event.Binary:         "it was not text",
		event.Oversized:      "it was over the size limit",
		event.CredentialFile: "it came from a credential file",
		event.Excluded:       "it was not shared at the time",
		event.Unreadable:     "the coding agent's record could not be understood",
		event.NoTranscript:   "the coding agent kept no transcript",
		event.Unreported:     "the coding agent does not report it",
		event.Expired:        "it waited on the device for too long",
		event.Overflow:       "the device's queue was full",
		event.Unstored:       "the device could not write its queue",
		event.Corrupt:        "the device could not read its queue back",
		event.Withdrawn:      "consent was withdrawn before it was sent",
		event.Refused:        "the server refused it",
	}[m.Reason], label(m.Reason)) + "."
}
