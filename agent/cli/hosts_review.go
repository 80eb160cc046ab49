package cli

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"halofy-agent/agent/adapters"
	"halofy-agent/agent/companion"
	"halofy-agent/agent/health"
	"halofy-agent/agent/ipc"
	"halofy-agent/agent/review"
	"halofy-agent/collectors/programs"
	"halofy-agent/hosts"
	"halofy-agent/hosts/all"
	mock "halofy-agent/hosts/review"
	"halofy-agent/protocol/command"
	"halofy-agent/protocol/durable"
)

func (a *app) reviewHost() *cobra.Command {
	var program, out string
	cmd := &cobra.Command{
		Use:   "review HOST",
		Short: "Check that a version of a coding agent can be governed",
		Long: "Run the host's program in a throwaway home against a mock model, and check all that its adapter\n" +
			"declares. It needs no server, key or root, and leaves your own profile alone. It exits with 1 if a\n" +
			"check fails. An administrator approves the version with `halofyctl hosts approve FILE`.",
		Example: "  halofy-agent hosts review claude-code --out claude-code.json\n" +
			"  halofy-agent hosts review codex --program ./node_modules/.bin/codex",
		Args: cobra.ExactArgs(1),
		RunE: a.do(func(ctx context.Context, args []string) error {
			host, err := reviewable(args[0])
			if err != nil {
				return err
			}
			if err := checkOut(out); err != nil {
				return err
			}
			report, err := a.runReview(ctx, host, program)
			if err != nil {
				return err
			}
			var evidence bytes.Buffer
			_ = command.JSON(&evidence, report.Evidence) // plain values, into memory
			if a.json {
				_, _ = a.cmd.OutOrStdout().Write(evidence.Bytes())
			} else {
				a.showChecks(report.Evidence)
			}
			if out != "" {
				if err := durable.WriteFile(out, evidence.Bytes(), 0o644); err != nil {
					return fmt.Errorf("writing the evidence: %w", err)
				}
			}
			return a.concludeReview(host.Spec(), report, out)
		}),
	}
	cmd.Flags().StringVar(&program, "program", "", "review this program, rather than the one that is installed")
	cmd.Flags().StringVar(&out, "out", "", "write the evidence to this file")
	cmd.Flags().BoolVar(&a.json, "json", false, "print the evidence as JSON")
	return cmd
}

// checkOut fails at once if the evidence is to go where it cannot, since a review takes a while.
func checkOut(out string) error {
	if err := command.NotStdout(out); err != nil || out == "" {
		return err
	}
	if info, err := os.Lstat(out); err == nil && info.IsDir() {
		return fmt.Errorf("%s is a folder; give --out the name of a file", out)
	}
	if err := durable.Rehearse(out); err != nil {
		return fmt.Errorf("the folder for --out: %w", err)
	}
	return nil
}

func reviewable(name string) (hosts.Reviewable, error) {
	var names []string
	for _, host := range all.Hosts() {
		if host, ok := host.(hosts.Reviewable); ok {
			if host.Spec().Name == name {
				return host, nil
			}
			names = append(names, host.Spec().Name)
		}
	}
	return nil, command.Usage("%q cannot be run against the mock model; name one of %s", name, strings.Join(names, ", "))
}

func (a *app) runReview(ctx context.Context, host hosts.Reviewable, program string) (report review.Report, err error) {
	if err := health.CheckHook(); err != nil {
		return report, err
	}
	if _, pins := host.(hosts.Pinnable); pins && host.Spec().MachineWide && adapters.Gateway(ipc.Place{}).On() {
		return report, fmt.Errorf("%s is pinned to this device's gateway, which does not lead to the mock model; "+
			"review it on a device without one", host.Spec().Title)
	}
	if program == "" {
		found := programs.Find(ctx, host.Spec(), a.companion.Adapters.Env())
		if len(found) == 0 {
			return report, fmt.Errorf("%s was not found; install it, or name its program with --program", host.Spec().Title)
		}
		program = found[0].Path
	}
	if program, err = exec.LookPath(program); err == nil {
		program, err = filepath.Abs(program)
	}
	if err != nil {
		return report, fmt.Errorf("%w; give --program the path of an executable", err)
	}
	// Machine-wide hooks would otherwise start a companion in the throwaway home.
	attached, detach := context.WithCancel(ctx)
	defer detach()
	_, _ = companion.New(ipc.Place{}).Attach(attached) // there may be no such service
	a.cmd.PrintErrf("Reviewing %s in a throwaway home.\n", command.Plain(program))
	return review.Run(ctx, host, program, searchPath())
}

func (a *app) showChecks(e mock.Evidence) {
	marks := map[mock.Status]string{mock.Passed: "ok", mock.Failed: "FAIL"}
	a.say("%s %s, %s, on %s", title(e.Host), e.Version, e.Mode, e.OS)
	for _, c := range e.Checks {
		a.say("%s", strings.TrimRight(fmt.Sprintf("  %-4s  %-14s %s", marks[c.Status], c.Name, c.Detail), " "))
	}
}

// concludeReview says what to do next.
func (a *app) concludeReview(spec hosts.Spec, report review.Report, out string) error {
	err := report.Vouches(spec)
	switch {
	case err == nil && out == "":
		a.cmd.PrintErrln("It passed. Add --out FILE to keep the evidence for `halofyctl hosts approve`.")
		return nil
	case err == nil:
		a.cmd.PrintErrf("It passed. To approve this version: halofyctl hosts approve %s\n", command.Plain(out))
		return nil
	case report.Output != "":
		a.cmd.PrintErrln("The host's output ended with:")
		for line := range strings.Lines(report.Output) {
			a.cmd.PrintErrln("  " + command.Plain(strings.TrimRight(line, "\r\n")))
		}
	}
	if report.Overruled && adapters.CheckMachine()[spec.Name].State == hosts.Configured {
		return fmt.Errorf("%s sent no request. This device's own policy applies to a review too, and may have refused it "+
			"(`halofy-agent explain`).\nReview it on a device or in a container with no machine-wide service", spec.Title)
	}
	return fmt.Errorf("this version cannot be approved: %w", err)
}
