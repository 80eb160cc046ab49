package ctl

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"halofy-agent/policy"
	"halofy-agent/policy/authoring"
	"halofy-agent/policy/bundle"
	"halofy-agent/protocol"
	"halofy-agent/protocol/command"
)

func (s *settings) policyAuthoring() []*cobra.Command {
	return []*cobra.Command{
		s.policyInit(), s.policyCheck(), s.policyTest(), s.policyEval(), s.policyDiff(), s.policyReplay(),
	}
}

// onFolder is leaf for a command that takes a policy folder, and needs no server or token.
func (s *settings) onFolder(verb, short, example string, run func(cmd *cobra.Command, f *folder) error) *cobra.Command {
	cmd := s.leaf(verb+" DIR", short, example, nil)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		f := &folder{output: s.output(cmd), dir: args[0]}
		err := run(cmd, f)
		_, unwritten := f.stdout.Write(f.page.Bytes())
		return errors.Join(unwritten, err)
	}
	return cmd
}

// folder is a policy folder, and the report on it.
type folder struct {
	output
	dir  string
	src  bundle.Source
	page bytes.Buffer
}

// say adds lines to the report. Of all that could steer a terminal, only line breaks and tabs pass.
func (f *folder) say(format string, args ...any) {
	f.page.WriteString(command.PlainLines(fmt.Sprintf(format, args...) + "\n"))
}

// tabulate adds a table to the report. A buffer takes whatever is written to it.
func (f *folder) tabulate(rows [][]string) { _ = output{stdout: &f.page}.table(rows) }

// indented sets each line of a text in, so that none can pass for a line of the report.
func indented(text string) string {
	return "    " + strings.ReplaceAll(strings.TrimRight(text, "\n"), "\n", "\n    ")
}

// where names a place so that an editor can open it, if it is in the folder.
func (f *folder) where(p authoring.Place) string {
	if _, has := f.src[p.File]; has {
		p.File = filepath.Join(f.dir, filepath.FromSlash(p.File))
	}
	return p.Where()
}

// read reads the folder and makes sure that it could be published, as a team's own layer if there is a team.
func (f *folder) read(ctx context.Context, team string) error {
	var lines []error
	for _, p := range f.problems(ctx, team) {
		lines = append(lines, errors.New(strings.TrimPrefix(f.where(p.Place)+": "+p.Message, ": ")))
	}
	return errors.Join(lines...)
}

// warn remarks on what is probably a slip in a folder that can be published, and returns how often.
func (f *folder) warn(ctx context.Context) int {
	warnings := authoring.Warnings(ctx, f.src)
	for _, w := range warnings {
		f.remark("warning: %s", strings.TrimPrefix(f.where(w.Place)+": "+w.Message, ": "))
	}
	return len(warnings)
}

func (f *folder) problems(ctx context.Context, team string) []authoring.Problem {
	var err error
	if f.src, err = bundle.ReadDir(f.dir); err != nil {
		return authoring.Problems(err)
	}
	if err = policy.Check(ctx, f.src); err == nil && team != "" {
		err = policy.CheckRelease(ctx, bundle.Release{Teams: map[string]bundle.Layer{team: {Source: f.src}}})
	}
	return authoring.Problems(err)
}

func (s *settings) policyInit() *cobra.Command {
	return s.onFolder("init", "Write a starter policy: a rule, its test and the settings", "policy init ./policy",
		func(_ *cobra.Command, f *folder) error {
			files, err := authoring.Init(f.dir)
			if err != nil {
				return err
			}
			if f.json {
				return f.printJSON(map[string]any{"files": files})
			}
			for _, name := range files {
				f.say("%s", filepath.Join(f.dir, filepath.FromSlash(name)))
			}
			f.say(`
Edit the rule, then:
  halofyctl policy test %[1]s
  halofyctl policy eval %[1]s --shell 'sudo terraform destroy'
  halofyctl policy replay %[1]s --since 7d
  halofyctl policy publish %[1]s`, shellWord(f.dir))
			return nil
		})
}

func (s *settings) policyCheck() *cobra.Command {
	var team string
	cmd := s.onFolder("check", "Find mistakes in a folder of Rego, by file and line", "policy check ./policy",
		func(cmd *cobra.Command, f *folder) error {
			if f.json {
				problems := f.problems(cmd.Context(), protocol.FoldTeam(team))
				report := map[string]any{"problems": problems}
				if len(problems) == 0 {
					if warnings := authoring.Warnings(cmd.Context(), f.src); len(warnings) > 0 {
						report["warnings"] = warnings
					}
				}
				return reported(f.printJSON(report), len(problems) > 0)
			}
			if err := f.read(cmd.Context(), protocol.FoldTeam(team)); err != nil {
				return err
			}
			if warnings := f.warn(cmd.Context()); warnings > 0 {
				f.say("It can be published, with %s.", count(warnings, "warning"))
			} else {
				f.say("No problems in %s.", count(len(f.src), "file"))
			}
			return nil
		})
	cmd.Flags().StringVar(&team, "team", "", "check it as this `TEAM`'s own layer")
	return cmd
}

// reported ends a command whose report says whether it failed.
func reported(err error, failed bool) error {
	if err == nil && failed {
		return command.ErrReported
	}
	return err
}
