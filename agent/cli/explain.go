package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/spf13/cobra"

	"halofy-agent/agent/config"
	"halofy-agent/agent/control"
	"halofy-agent/agent/gate"
	"halofy-agent/agent/health"
	"halofy-agent/hosts"
	"halofy-agent/policy"
	"halofy-agent/protocol/command"
	"halofy-agent/protocol/event"
)

func (a *app) explain() *cobra.Command {
	return a.withJSON(&cobra.Command{
		Use:   "explain [ID|config]",
		Short: "Say why something was refused, or where each setting comes from",
		Long: "With the id that a denial showed, or with none for the latest: which rules objected, and what to do next.\n" +
			"With `config`: each of the service's settings, and its source. Secrets are not shown.",
		Example: "  halofy-agent explain\n  halofy-agent explain 3f2a9c1b7e\n  halofy-agent explain config",
		Args:    cobra.MaximumNArgs(1),
		RunE: a.do(func(ctx context.Context, args []string) error {
			id := decisionID(args)
			if id == "config" {
				return a.explainConfig(ctx)
			}
			var explanation control.Explanation
			err := a.handOverDecisions(ctx)
			if err == nil {
				explanation, err = control.Explain.Call(ctx, a.service, id)
			}
			if err != nil {
				return err
			}
			return report(a, explanation, a.showExplanation)
		}),
	})
}

// handOverDecisions gives the service those that were made during an outage. One that has
// never run has left no key for a spool, and the call that follows says that it is down.
func (a *app) handOverDecisions(ctx context.Context) error {
	if err := a.companion.HandOver(ctx); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// decisionID takes an id as it comes out of a sentence.
func decisionID(args []string) string {
	return strings.ToLower(strings.Trim(strings.Join(args, ""), " .,`()"))
}

func (a *app) showExplanation(x control.Explanation) {
	d, id := x.Decision, x.Decision.ID[:min(gate.ShortID, len(x.Decision.ID))]
	what := "a prompt, or the start or next step of a session"
	if d.Tool != nil {
		what = "a call of " + d.Tool.Name
	} else if d.Cause == hosts.Relayed {
		what = "a model request at the gateway"
	}
	verb := map[event.Outcome]string{
		event.Allow: "allowed", event.Warn: "warned about", event.Ask: "wanted approval for", event.Deny: "refused",
	}[d.Receipt.Outcome]
	a.say("Decision %s: policy %s %s in %s, %s.", id, verb, what, title(d.Host), health.Ago(d.Time))

	stopped, grantable := false, true
	for i, rule := range d.Receipt.Rules {
		info := x.Rules[i]
		a.say("\n  %s  (%s)", rule.ID, describeRule(rule, info))
		if info.Message != "" {
			a.say("      %s", info.Message)
		}
		stopped, grantable = stopped || rule.Stops(), grantable && (!rule.Stops() || info.Grantable != "")
	}
	a.say("\nIt was decided by revision %d of your organization's policy.", d.Receipt.Revision)
	if x.Revision != d.Receipt.Revision {
		a.say("Revision %d is in force now, and may decide otherwise.", x.Revision)
	}
	if d.Receipt.Offline {
		a.say("The service was down, so no grant was honoured.")
	}
	switch {
	case !stopped:
	case grantable:
		a.say("To ask for an exception: halofy-agent grant request %s --reason 'why you need it'", id)
	case d.Receipt.Rules[0].Gate == "budget":
		a.say("`halofy-agent usage` shows your limits. An administrator can raise one.")
	default:
		a.say("No grant can lift this. Follow the message above, or ask an administrator to change the rule.")
	}
}

func describeRule(rule event.Rule, info policy.RuleInfo) string {
	parts := []string{string(rule.Outcome)}
	switch {
	case rule.Audit:
		parts[0] += ", only recorded"
	case rule.Grant != "":
		parts[0] += ", lifted by " + rule.Grant
	}
	if info.File != "" {
		parts = append(parts, fmt.Sprintf("%s:%d", info.File, info.Line))
	}
	return strings.Join(parts, "; ")
}

func (a *app) explainConfig(ctx context.Context) error {
	settings, err := a.settings(ctx)
	if err != nil {
		return err
	} else if a.json {
		return command.JSON(a.cmd.OutOrStdout(), settings)
	}
	rows := [][]string{{"SETTING", "VALUE", "SOURCE"}}
	for _, name := range config.Names() {
		rows = append(rows, []string{name, cmp.Or(settings[name].Value, "not set"), settings[name].Source})
	}
	a.table(3, rows)
	return nil
}

// settings returns the service's settings without their secrets, or with the
// service down, those that it would start with.
func (a *app) settings(ctx context.Context) (config.Settings, error) {
	settings, err := control.Settings.Call(ctx, a.service, control.None{})
	if errors.Is(err, control.ErrDown) && (!a.place.Managed() || a.administers()) {
		settings, err = config.Load(a.place, "")
		settings = settings.Shown()
	}
	return settings, err
}
