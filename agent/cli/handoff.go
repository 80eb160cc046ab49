package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"halofy-agent/agent/gate"
	"halofy-agent/agent/mcp"
)

func (a *app) handoff() *cobra.Command {
	var from string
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
				handoff, err := mcp.Proxy{Service: a.service}.Handoff(ctx, gate.Origin{Project: folder}, from)
				if err != nil {
					return err
				}
				return report(a, handoff, a.showHandoff)
			})
		}),
	}
	cmd.Flags().StringVar(&from, "from", "", "look only at this `HOST`'s sessions")
	return a.withJSON(cmd)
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
