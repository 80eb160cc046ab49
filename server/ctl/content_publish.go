package ctl

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
	"halofy-agent/server/editorial"
)

func (s *settings) contentPublish(g genre) *cobra.Command {
	request := admin.Publication{Kind: g.kind}
	var yes bool
	var cmd *cobra.Command
	cmd = s.leaf("publish "+g.source, "Publish to a team and the teams below it",
		g.group+" publish "+g.example+" --team acme/eng", func(c *client, args []string) error {
			source, err := os.Stat(args[0])
			if err != nil {
				return err
			}
			if request.Bodies, err = g.read(c.output, args[0]); err != nil {
				return err
			}
			if request.Preview || !source.IsDir() && !request.Prune || c.json {
				return c.publish(request)
			}
			changes, err := c.preview(request)
			if err != nil {
				return err
			}
			if changes && !yes && c.declines(cmd.InOrStdin(), "Publish this?") {
				return errors.New("nothing was published")
			}
			return c.publish(request)
		})
	cmd.Long = cmd.Short + ".\n\n" + g.about + "\nFrom a folder it first shows what changes, and in a terminal asks. " +
		"Whatever holds a secret is refused."
	teamFlag(cmd, &request.Team, "the `TEAM`")
	cmd.Flags().BoolVar(&request.Preview, "dry-run", false, "only show what would change")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	if g.kind != protocol.Instructions {
		cmd.Flags().BoolVar(&request.Prune, "prune", false, "withdraw whatever the team has that is not in the folder")
	}
	return cmd
}

// declines asks whoever is at the terminal, if anyone is. An interrupt is a no.
func (c *client) declines(stdin io.Reader, question string) bool {
	if in, isFile := stdin.(*os.File); !isFile || !term.IsTerminal(int(in.Fd())) {
		return false
	}
	fmt.Fprint(c.stderr, question+" [y/N] ")
	typed := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(stdin).ReadString('\n')
		typed <- line
	}()
	answer := ""
	select {
	case answer = <-typed:
	case <-c.ctx.Done():
	}
	if !strings.HasSuffix(answer, "\n") {
		fmt.Fprintln(c.stderr)
	}
	return !slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer)))
}

// preview shows what a publication would change, and reports whether that is anything.
func (c *client) preview(request admin.Publication) (bool, error) {
	request.Preview = true
	outcome, err := post[admin.Outcome](c, "/content", request)
	if err != nil {
		return false, err
	}
	return tally(outcome) != "", c.showChanges(request, outcome)
}

func (c *client) showChanges(request admin.Publication, outcome admin.Outcome) error {
	var text strings.Builder
	for _, change := range outcome.Changes {
		if change.Action != admin.Unchanged {
			fmt.Fprintf(&text, "%-8s  %s (%s)\n", change.Action, change.Name, count(change.Size, "byte"))
		}
		if change.Action == admin.Replaced {
			text.WriteString(udiff.Unified("published", "new",
				readable(change.Kind, change.Before), readable(change.Kind, request.Bodies[change.Name])))
		}
	}
	return c.printText(text.String())
}

func (c *client) publish(request admin.Publication) error {
	outcome, err := post[admin.Outcome](c, "/content", request)
	switch {
	case err != nil:
		return err
	case c.json:
		return c.printJSON(outcome)
	case tally(outcome) == "":
		return c.report(outcome, "Nothing changed: %s has this already.", outcome.Team)
	case !outcome.Applied:
		return errors.Join(c.showChanges(request, outcome),
			c.report(outcome, "Nothing was changed; without --dry-run this is published to %s.", outcome.Team))
	case outcome.People == 0:
		c.remark("No one is in %s yet; if that is a surprise, see `halofyctl teams list`.", outcome.Team)
	default:
		defer c.remark("`halofyctl deliveries --team %s` shows who has it.", outcome.Team)
	}
	return c.report(outcome, "%s: %s.", outcome.Team, tally(outcome))
}

// tally sums up what changes, or is empty if nothing does.
func tally(outcome admin.Outcome) string {
	var parts []string
	for _, action := range [][2]string{
		{admin.Added, "added"}, {admin.Replaced, "replaced"}, {admin.Withdrawn, "withdrew"},
	} {
		changes := slices.DeleteFunc(slices.Clone(outcome.Changes), func(c admin.ContentChange) bool {
			return c.Action != action[0]
		})
		switch {
		case len(changes) == 0:
		case changes[0].Kind == protocol.Instructions:
			parts = append(parts, action[1]+" the instructions")
		case changes[0].Kind == protocol.Skill:
			parts = append(parts, action[1]+" "+count(len(changes), "skill"))
		default:
			parts = append(parts, action[1]+" "+count(len(changes), "document"))
		}
	}
	return strings.Join(parts, ", ")
}

// readable returns a body as a person would read it: a skill's files one after the other.
func readable(kind protocol.Kind, body string) string {
	if kind != protocol.Skill {
		return editorial.Clean(body)
	}
	files, _ := protocol.ParseSkill(body) // the server has taken it
	slices.SortFunc(files, func(a, b protocol.SkillFile) int { return strings.Compare(a.Path, b.Path) })
	var text strings.Builder
	for _, file := range files {
		if file.Executable {
			file.Path += " (executable)"
		}
		if !utf8.Valid(file.Data) {
			file.Data = fmt.Appendf(nil, "(%d bytes with the digest %.12s)", len(file.Data), protocol.Digest(string(file.Data)))
		}
		fmt.Fprintf(&text, "==> %s <==\n%s", file.Path, editorial.Clean(string(file.Data)))
	}
	return text.String()
}
