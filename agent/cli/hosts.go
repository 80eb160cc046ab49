package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"halofy-agent/agent/adapters"
	"halofy-agent/hosts"
	"halofy-agent/hosts/all"
	"halofy-agent/protocol"
	"halofy-agent/protocol/command"
	"halofy-agent/protocol/event"
)

// hostReport is what is declared of a host, and what was found of it in this account.
type hostReport struct {
	Name     string `json:"name"`
	Title    string `json:"title"`
	Governed bool   `json:"governed"`
	*declaration
	Installations []adapters.Installation `json:"installations"`
	// Review is what the review table says of the installed version.
	Review protocol.ReviewStatus `json:"review,omitempty"`
}

type declaration struct {
	Evidence    hosts.Evidence              `json:"evidence"`
	Modes       []hosts.Mode                `json:"modes"`
	Reviewed    []string                    `json:"reviewed"`
	Reviewable  bool                        `json:"reviewable"`
	Captures    map[event.Type]hosts.Source `json:"captures"`
	Can         hosts.Abilities             `json:"can"`
	Asks        bool                        `json:"asks"`
	MachineWide bool                        `json:"machine_wide"`
	SwitchOff   string                      `json:"switch_off"`
	Limits      []string                    `json:"limits"`
	Loads       hosts.Loading               `json:"loads"`
}

func (a *app) hosts() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "hosts [HOST]",
		Short:   "List the coding agents that Halofy knows, and how far each is governed",
		Long:    "List every coding agent with what it can block, and what is installed.\nName one to see its limits.",
		Example: "  halofy-agent hosts\n  halofy-agent hosts codex\n  halofy-agent hosts review codex --out codex.json",
		Args:    cobra.MaximumNArgs(1),
		RunE: a.do(func(ctx context.Context, args []string) error {
			if len(args) == 1 && all.Title(args[0]) == "" {
				return command.Usage("%q is not a host; `halofy-agent hosts` lists them", args[0])
			}
			unwanted := func(r hostReport) bool { return len(args) == 1 && r.Name != args[0] }
			reports := slices.DeleteFunc(a.hostReports(ctx), unwanted)
			switch {
			case a.json:
				return command.JSON(a.cmd.OutOrStdout(), map[string]any{"hosts": reports})
			case len(args) == 1:
				a.showHost(reports[0])
			default:
				a.showHosts(reports)
			}
			return nil
		}),
	}
	cmd.AddCommand(a.reviewHost())
	return a.withJSON(cmd)
}

func (a *app) hostReports(ctx context.Context) []hostReport {
	account := a.gather(ctx, false).Accounts[0]
	var reports []hostReport
	add := func(spec hosts.Spec, declared *declaration) {
		found := slices.DeleteFunc(append([]adapters.Installation{}, account.Installations...),
			func(in adapters.Installation) bool { return in.Host != spec.Name })
		reports = append(reports, hostReport{
			Name: spec.Name, Title: spec.Title, Governed: declared != nil, declaration: declared,
			Installations: found, Review: account.Hosts[spec.Name].Review,
		})
	}
	for _, host := range all.Hosts() {
		spec := host.Spec()
		_, reviewable := host.(hosts.Reviewable)
		add(spec, &declaration{
			Evidence: spec.Evidence(), Modes: spec.Modes, Reviewed: append([]string{}, spec.Reviewed...), Reviewable: reviewable,
			Captures: spec.Sources, Can: spec.Can, Asks: spec.Asks, MachineWide: spec.MachineWide,
			SwitchOff: spec.SwitchOff, Limits: append([]string{}, spec.Limits...), Loads: hosts.LoadingOf(host),
		})
	}
	for _, spec := range all.Ungoverned() {
		add(spec, nil)
	}
	return reports
}

func (a *app) showHosts(reports []hostReport) {
	rows := [][]string{{"HOST", "EVIDENCE", "BLOCKS", "USAGE", "HERE"}}
	for _, r := range reports {
		row := []string{r.Name, "not governed", "-", "-", r.here()}
		if r.Governed {
			blocks := those([]string{"prompt", "tool", "turn"}, r.Can.BlockPrompt, r.Can.DenyTool, r.Can.StopTurn)
			row[1], row[2] = string(r.Evidence), cmp.Or(blocks, "-")
			if r.Captures[event.Usage] != "" {
				row[3] = "yes"
			}
		}
		rows = append(rows, row)
	}
	a.table(len(rows[0]), rows)
	a.say("\n`halofy-agent hosts HOST` says what is captured of one, and what its limits are.")
}

func (a *app) showHost(r hostReport) {
	a.say("%s", r.Title)
	a.sayBeside("Here", r.here())
	if !r.Governed {
		a.sayBeside("Evidence", "Halofy has no adapter for it: nothing is captured or blocked.")
		return
	}
	var modes, captured []string
	for _, mode := range r.Modes {
		modes = append(modes, mode.Name+" ("+string(mode.Evidence)+")")
	}
	for _, t := range event.Types() {
		if r.Captures[t] != "" {
			captured = append(captured, string(t))
		}
	}
	a.sayBeside("Modes", strings.Join(modes, ", "))
	a.sayBeside("Run against", cmp.Or(strings.Join(r.Reviewed, ", "), "no version"))
	a.sayBeside("Captures", strings.Join(captured, ", "))
	can := those(
		[]string{"block a prompt", "deny a tool", "ask", "stop a turn", "warn", "tell failures", "follow subagents"},
		r.Can.BlockPrompt, r.Can.DenyTool, r.Asks, r.Can.StopTurn, r.Can.Warn, r.Can.Failures, r.Can.Subagents)
	a.sayBeside("Can", cmp.Or(can, "only watch"))
	a.sayBeside("Hooks", those([]string{"machine-wide", "per account"}, r.MachineWide, true))
	host, _ := all.Named(r.Name)
	instructions, skills := r.Loads.Words(host.Spec())
	a.sayBeside("Instructions", strings.ReplaceAll(instructions, "`", ""))
	a.sayBeside("Skills", strings.ReplaceAll(skills, "`", ""))
	a.sayBeside("Switch-off", cmp.Or(r.SwitchOff, "No way is known for an account on a managed device."))
	label := "Limits"
	for _, limit := range r.Limits {
		a.sayBeside(label, limit)
		label = ""
	}
}

// here sums up the current profile.
func (r hostReport) here() string {
	if len(r.Installations) == 0 {
		return "not found"
	}
	in := r.Installations[0]
	parts := []string{cmp.Or(in.Version, "found")}
	switch {
	case !r.Governed:
		return parts[0]
	case in.Entry == "":
		parts = append(parts, "not connected")
	case in.Hooks.State == hosts.Configured:
		parts = append(parts, "connected")
	default:
		parts = append(parts, "hooks "+string(in.Hooks.State))
	}
	if in.Version != "" && r.Review != "" {
		parts = append(parts, string(r.Review))
	}
	return strings.Join(parts, ", ")
}

// those lists the words whose flags are set.
func those(words []string, flags ...bool) string {
	var set []string
	for i, word := range words {
		if flags[i] {
			set = append(set, word)
		}
	}
	return strings.Join(set, ", ")
}
