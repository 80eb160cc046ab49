package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"halofy-agent/agent/gate"
	"halofy-agent/agent/mcp"
	"halofy-agent/hosts/all"
	"halofy-agent/protocol/command"
)

func (a *app) mcp() *cobra.Command {
	var host string
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Serve the memory tools to a coding agent, over MCP on stdio",
		Long: "Coding agents start this themselves once you have consented to `delivery` and `tools`.\n" +
			"It holds no credential: the service signs each call with this account's key.",
		Example: "  halofy-agent mcp --host claude-code",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := checkHost(host); err != nil {
				return err
			}
			folder, _ := os.Getwd() // if it is gone, the hook before each call still tells the project
			return mcp.Proxy{Service: a.service, Host: host, Folder: folder}.Serve(cmd.Context(), os.Stdin, os.Stdout)
		},
	}
	cmd.Flags().StringVar(&host, "host", "", "the `HOST` that starts it; leave it out for any other client")
	return cmd
}

func checkHost(name string) error {
	if _, known := all.Named(name); name != "" && !known {
		return command.Usage("%q is not a host; they are %s", name, strings.Join(all.Names(), ", "))
	}
	return nil
}

func (a *app) handoff() *cobra.Command {
	var from string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "handoff [FOLDER]",
		Short: "Show where you left off in a project, to go on in another coding agent",
		Long: "Print your last task in this project, the files that it touched and the state of git.\n" +
			"It tells only what you shared, and carries no grant or approval. Coding agents have it as the tool `handoff`.",
		Example: "  halofy-agent handoff\n  codex \"$(halofy-agent handoff --from claude-code)\"",
		Args:    cobra.MaximumNArgs(1),
		RunE: a.do(func(ctx context.Context, args []string) error {
			if err := checkHost(from); err != nil {
				return err
			}
			folder, err := filepath.Abs(cmp.Or(append(args, ".")...))
			if info, missing := os.Stat(folder); err != nil || missing != nil || !info.IsDir() {
				return fmt.Errorf("%s is not a folder; name the project's, or run this inside it", folder)
			}
			return a.asCompanion(ctx, func() error {
				report, err := mcp.Proxy{Service: a.service}.Handoff(ctx, gate.Origin{Project: folder}, from)
				switch {
				case err != nil:
					return err
				case asJSON:
					return command.JSON(a.cmd.OutOrStdout(), report)
				}
				a.showHandoff(report)
				return nil
			})
		}),
	}
	cmd.Flags().StringVar(&from, "from", "", "look only at this `HOST`'s sessions")
	cmd.Flags().BoolVar(&asJSON, "json", false, "report in JSON")
	return cmd
}

func (a *app) showHandoff(r mcp.Report) {
	if r.From != nil {
		a.say("From %s, session %s, in %s, %s.",
			title(r.From.Host), r.From.Session, r.From.Folder, r.From.Time.Local().Format(time.DateTime))
	}
	a.say("%s", r.Notice)
	a.sayBelow("Earlier prompts", r.Earlier...)
	a.sayBelow("Last task", r.Task)
	a.sayBelow("Last reply", r.Reply)
	a.sayBelow("Files changed", r.Changed...)
	a.sayBelow("Files read", r.Read...)
	a.sayBelow("Git", r.GitError)
	if g := r.Git; g != nil {
		stands := fmt.Sprintf("%s at %.12s", cmp.Or(g.Branch, "no branch"), cmp.Or(g.Head, "no commit"))
		if g.Upstream != "" {
			stands += fmt.Sprintf(", %d ahead of and %d behind %s", g.Ahead, g.Behind, g.Upstream)
		}
		a.sayBelow("Git, now", stands)
		a.sayBelow(fmt.Sprintf("Not committed (%d)", g.Changed), g.Changes...)
		a.sayBelow("Recent commits", g.Commits...)
	}
}

// sayBelow prints texts, indented, under a heading. With none it prints nothing.
func (a *app) sayBelow(heading string, texts ...string) {
	all := strings.Join(texts, "\n")
	if all != "" {
		a.say("\n%s:", heading)
	}
	for line := range strings.Lines(all) {
		a.say("  %s", strings.TrimRight(line, "\r\n"))
	}
}
