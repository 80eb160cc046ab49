package cli

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"halofy-agent/agent/health"
	"halofy-agent/agent/service"
	"halofy-agent/protocol"
	"halofy-agent/protocol/command"
)

func (a *app) doctor() *cobra.Command {
	var fix, probe, bundle bool
	cmd := &cobra.Command{
		Use:   "doctor [--bundle [FILE]]",
		Short: "Explain this device, and what to do about anything wrong",
		Long: "Check the service, the server, policy, consent, the queue and each coding agent. It works with the\n" +
			"service or the server down, prints no secret or content, and exits with 1 if a check fails.\n" +
			"An administrator sees every account.",
		Example: "  halofy-agent doctor\n  halofy-agent doctor --fix\n  sudo halofy-agent doctor --bundle support.zip",
		Args: func(cmd *cobra.Command, args []string) error {
			if bundle && len(args) == 1 {
				return command.NotStdout(args[0])
			} else if bundle {
				return cobra.MaximumNArgs(1)(cmd, args)
			}
			return cobra.NoArgs(cmd, args)
		},
		RunE: a.do(func(ctx context.Context, args []string) error {
			if fix {
				a.repair(ctx)
			}
			facts := a.gather(ctx, true)
			facts.Disabled = service.Manager{Place: a.place}.Disabled(ctx)
			if a.place.Managed() && a.administers() {
				takeCensus(ctx, &facts)
			}
			report := doctorReport{Findings: health.Examine(facts)}
			if probe {
				report.Findings = withProbes(report.Findings, a.probeHosts(ctx, facts))
			}
			failed := func(f protocol.Finding) bool { return f.Status == protocol.Failed }
			report.OK = !slices.ContainsFunc(report.Findings, failed)
			if !a.json {
				a.showFindings(report.Findings)
			} else if err := command.JSON(a.cmd.OutOrStdout(), report); err != nil {
				return err
			}
			if bundle {
				path := append(args, "halofy-support-"+time.Now().Format("20060102-150405")+".zip")[0]
				if err := a.writeBundle(ctx, path, facts, report); err != nil {
					return fmt.Errorf("writing the support archive: %w", err)
				}
				a.cmd.PrintErrf("Wrote %s. It names accounts and paths, and holds no secret or conversation.\n", path)
			}
			if !report.OK {
				return command.ErrReported
			}
			return nil
		}),
	}
	cmd.Flags().BoolVar(&fix, "fix", false, "first start the service, repair hooks, fetch policy and send what is waiting")
	cmd.Flags().BoolVar(&probe, "probe", false, "also run each coding agent against a mock model, to see its hooks fire")
	cmd.Flags().BoolVar(&bundle, "bundle", false, "also write a support archive")
	return a.withJSON(cmd)
}

// repair does what is safe to. Whatever it cannot put right is among the findings.
func (a *app) repair(ctx context.Context) {
	if !a.place.Managed() || a.administers() {
		_ = service.Manager{Place: a.place}.Repair(ctx)
	}
	online := a.runSync(ctx) == nil
	_ = a.syncContent(ctx, false, online)
	if online && a.administers() {
		a.asEachAccount(ctx, "sync")
	}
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
