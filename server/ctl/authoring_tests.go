package ctl

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"halofy-agent/policy/authoring"
	"halofy-agent/protocol/command"
)

func (s *settings) policyTest() *cobra.Command {
	tests, verbose := authoring.Tests{Print: true}, false
	cmd := s.onFolder("test", "Check a folder, and run its Rego tests", "policy test ./policy -v --run destroy",
		func(cmd *cobra.Command, f *folder) error {
			if _, err := regexp.Compile(tests.Match); err != nil {
				return command.Usage("--run takes a regular expression: %w", err)
			}
			if err := f.read(cmd.Context(), ""); err != nil {
				return err
			}
			results, err := tests.Run(cmd.Context(), f.src)
			switch {
			case err != nil:
				return err
			case len(results) == 0 && tests.Match != "":
				return fmt.Errorf("no test matches %q; list them with -v and without --run", tests.Match)
			case f.json:
				err = f.printJSON(map[string]any{"tests": results})
			case len(results) == 0:
				f.say("%s has no tests. A test is a rule whose name starts with test_; `halofyctl policy init` writes some.", f.dir)
			default:
				f.showTests(results, verbose)
			}
			return reported(err, results.Err() != nil)
		})
	cmd.Flags().BoolVarP(&verbose, "verbose", "v", false, "also list the tests that pass, and what they print")
	cmd.Flags().StringVar(&tests.Match, "run", "", "run only the tests whose package and name match this `REGEXP`")
	return cmd
}

func (f *folder) showTests(results authoring.Results, verbose bool) {
	for _, r := range results {
		if r.Status != authoring.Failed && !verbose {
			continue
		}
		f.say("%s  %s  %s", strings.ToUpper(string(r.Status[:4])), r.Name, f.where(r.Place))
		for _, name := range r.Cases {
			f.say("    failed for %s", command.Plain(name))
		}
		if r.Cause != "" {
			f.say("%s", indented(r.Cause))
		}
		for line := range strings.Lines(r.Output) {
			f.say("    printed: %s", strings.TrimSuffix(line, "\n"))
		}
	}
	summary := count(results.Count(authoring.Passed), "test") + " passed"
	for _, status := range []authoring.Status{authoring.Failed, authoring.Skipped} {
		if n := results.Count(status); n > 0 {
			summary += fmt.Sprintf(", %d %s", n, status)
		}
	}
	f.say("%s.", summary)
}
