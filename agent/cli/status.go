package cli

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"halofy-agent/agent/content"
	"halofy-agent/agent/health"
	"halofy-agent/protocol"
)

type statusReport struct {
	Running  bool                 `json:"running"`
	Flooded  bool                 `json:"flooded,omitempty"` // it runs, but turns this account away
	Managed  bool                 `json:"managed"`
	Server   string               `json:"server"`
	Policy   int64                `json:"policy"`
	Account  string               `json:"account"`
	SignedIn bool                 `json:"signed_in"`
	Person   string               `json:"person,omitempty"`
	Team     string               `json:"team,omitempty"`
	Consent  consentJSON          `json:"consent"`
	Queued   *int                 `json:"queued"` // null while the service is down
	Hosts    []protocol.Inventory `json:"hosts"`
	Content  []content.Receipt    `json:"content,omitempty"`
}

func (a *app) status() *cobra.Command {
	return a.withJSON(&cobra.Command{
		Use:     "status",
		Short:   "Show who is signed in and what is shared",
		Example: "  halofy-agent status\n  halofy-agent status --json",
		Args:    cobra.NoArgs,
		RunE: a.do(func(ctx context.Context, _ []string) error {
			return report(a, statusOf(a.gather(ctx, false)), a.showStatus)
		}),
	})
}

func statusOf(f health.Facts) statusReport {
	account := f.Accounts[0]
	r := statusReport{
		Running: f.Down == "" || f.Barred, Flooded: f.Barred, Managed: f.Managed,
		Server: f.Link.Server, Policy: f.Link.Revision,
		Account: account.Name, SignedIn: account.Person.ID != "", Person: account.Person.Email, Team: account.Person.Team,
		Consent: consentReport(account.Consent.Choice), Hosts: []protocol.Inventory{}, Content: account.Deliveries,
	}
	if account.Queue != nil {
		r.Queued = &account.Queue.Events
	}
	for _, name := range slices.Sorted(maps.Keys(account.Hosts)) {
		r.Hosts = append(r.Hosts, account.Inventory(name))
	}
	return r
}

func (a *app) showStatus(r statusReport) {
	row := func(label, format string, args ...any) { a.say("%-12s "+format, append([]any{label}, args...)...) }
	if !r.Running {
		row("Service", "not running; see `halofy-agent doctor`")
	} else if r.Flooded {
		row("Service", "turns this account away for flooding it; see `halofy-agent doctor`")
	}
	row("Server", "%s", cmp.Or(r.Server, "none yet"))
	if r.Policy == 0 {
		row("Policy", "the default")
	} else {
		row("Policy", "revision %d", r.Policy)
	}
	switch {
	case !r.SignedIn:
		row("Signed in", "no; run `halofy-agent login`")
	default:
		row("Signed in", "%s (%s)", r.Person, r.Team)
		row("Sharing", "%s", r.Consent.sharing())
	}
	if r.Queued != nil && *r.Queued > 0 {
		row("Waiting", "%s", health.Count(*r.Queued, "event"))
	}
	for _, host := range r.Hosts {
		parts := []string{cmp.Or(host.Version, "version unknown"), string(host.Review), "hooks " + host.Hooks}
		parts = append(parts, contentWords(r.Content, host.Host)...)
		if !host.LastHook.IsZero() {
			parts = append(parts, "last fired "+health.Ago(host.LastHook))
		}
		row(title(host.Host), "%s", strings.Join(parts, ", "))
	}
}
