package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"halofy-agent/agent/consent"
	"halofy-agent/agent/control"
	"halofy-agent/protocol"
	"halofy-agent/protocol/command"
	"halofy-agent/protocol/event"
)

const outdatedNotice = "Your organization has changed its terms, so nothing is shared until `halofy-agent login`."

func (a *app) consent() *cobra.Command {
	return a.withJSON(&cobra.Command{
		Use:   "consent [none|LIST]",
		Short: "Show what you share, or share less",
		Long: "With a list, keep only those categories. Events of the others that are still waiting are dropped.\n" +
			"Sharing more takes `halofy-agent login`, so that a coding agent cannot do it for you.",
		Example: "  halofy-agent consent\n  halofy-agent consent prompts,usage\n  halofy-agent consent none",
		RunE: a.do(func(ctx context.Context, args []string) error {
			if len(args) > 0 {
				categories, err := consent.Parse(strings.Join(args, ","))
				if err != nil {
					return command.Usage("%w", err)
				}
				if _, err := control.Choose.Call(ctx, a.service, control.Change{Categories: &categories}); err != nil {
					return a.holdIfDown(err)
				}
				a.deliverQuietly(ctx)
				_ = a.companion.HandOver(ctx) // so that what was withdrawn leaves the spool now, and not only later
			}
			account := a.gather(ctx, false).Accounts[0]
			switch {
			case a.json:
				return command.JSON(a.cmd.OutOrStdout(), consentReport(account.Consent.Choice))
			case account.Person.ID == "":
				a.say("You are not signed in, so no conversation is shared.")
			default:
				a.showChoice(account.Consent.Choice)
			}
			return nil
		}),
	})
}

// consentJSON is a consent.Choice with no member left out.
type consentJSON struct {
	Disclosure int              `json:"disclosure"`
	Hosts      []string         `json:"hosts"`
	Categories []event.Category `json:"categories"`
	Paused     bool             `json:"paused"`
	Until      time.Time        `json:"paused_until,omitzero"`
	Outdated   bool             `json:"outdated"` // the disclosure has widened since
}

func consentReport(c consent.Choice) consentJSON {
	return consentJSON{
		c.Disclosure, append([]string{}, c.Hosts...), append([]event.Category{}, c.Categories...),
		c.Paused, c.Until, c.Outdated,
	}
}

// sharing sums a consent up in one line.
func (c consentJSON) sharing() string {
	switch {
	case c.Outdated:
		return "stopped, since the terms have changed; run `halofy-agent login`"
	case !c.Until.IsZero():
		return "paused until " + clockTime(c.Until)
	case c.Paused:
		return "paused; run `halofy-agent resume`"
	}
	return consent.Format(c.Categories)
}

func (a *app) showChoice(c consent.Choice) {
	a.say("From %s:\n", cmp.Or(titles(c.Hosts), "no coding agent yet"))
	for _, category := range event.Categories() {
		verdict := "Not shared. "
		if slices.Contains(c.Categories, category) {
			verdict = "Shared. "
		}
		a.sayBeside(string(category), verdict+protocol.Describe(category))
	}
	if c.Paused || c.Outdated {
		a.say("\nSharing is %s.", consentReport(c).sharing())
	}
	if len(c.Off) > 0 {
		a.say("\nUninstalled, and so not shared: %s.", titles(c.Off))
	}
}
