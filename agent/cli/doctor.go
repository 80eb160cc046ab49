package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"halofy-agent/agent/health"
	"halofy-agent/protocol"
	"halofy-agent/protocol/command"
)

func (a *app) doctor() *cobra.Command {
	var asJSON, fix bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Explain this device, and what to do about anything wrong",
		Long: "Check the service, the server, policy, consent, the queue and each coding agent. It works with the\n" +
			"service or the server down, prints no secret or content, and exits with 1 if a check fails.\n" +
			"An administrator sees every account.",
		Example: "  halofy-agent doctor\n  halofy-agent doctor --fix\n  sudo halofy-agent doctor --json",
		Args:    cobra.NoArgs,
		RunE: a.do(func(ctx context.Context, _ []string) error {
			if fix && a.ensureService(ctx) == nil {
				_ = a.runSync(ctx) // what it could not put right is among the findings
			}
			findings := health.Examine(a.gather(ctx, true))
			healthy := !slices.ContainsFunc(findings, func(f protocol.Finding) bool { return f.Status == protocol.Failed })
			if !asJSON {
				a.showFindings(findings)
			} else if err := command.JSON(a.cmd.OutOrStdout(), doctorReport{healthy, findings}); err != nil {
				return err
			}
			if !healthy {
				return command.ErrReported
			}
			return nil
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().BoolVar(&fix, "fix", false, "first repair hooks, fetch policy and send what is waiting")
	return cmd
}

type doctorReport struct {
	OK       bool               `json:"ok"`
	Findings []protocol.Finding `json:"findings"`
}

func (a *app) showFindings(findings []protocol.Finding) {
	marks := map[protocol.Status]string{
		protocol.OK: "ok", protocol.Unknown: "?", protocol.Warning: "warn", protocol.Failed: "FAIL",
	}
	counts := map[protocol.Status]int{}
	last := ""
	for _, f := range findings {
		if heading := headingOf(f); heading != last {
			a.say("%s", heading)
			last = heading
		}
		a.say("  %-4s  %-21s %s", marks[f.Status], f.Code, f.Message)
		if f.Remedy != "" {
			a.say("  %-4s  %-21s %s", "", "", f.Remedy)
		}
		counts[f.Status]++
	}
	switch failed, warnings := counts[protocol.Failed], counts[protocol.Warning]; {
	case failed > 0:
		a.say("\n%s failed.", health.Count(failed, "check"))
	case warnings > 0:
		a.say("\nNothing failed; %s.", health.Count(warnings, "warning"))
	default:
		a.say("\nNothing failed.")
	}
}

func headingOf(f protocol.Finding) string {
	switch {
	case f.Account == "" && f.Host == "":
		return "Device"
	case f.Account == "":
		return title(f.Host) + ", on this device"
	case f.Host == "":
		return "Account " + f.Account
	}
	return title(f.Host) + ", in " + f.Account
}
