package ctl

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"halofy-agent/policy/bundle"
	"halofy-agent/protocol"
	"halofy-agent/protocol/command"
	"halofy-agent/server/admin"
)

// onLayer returns a command that runs with the published files that its flags choose.
func (s *settings) onLayer(use, short, example string, run func(*client, []string, bundle.Source) error,
) *cobra.Command {
	query, given, staged := url.Values{}, url.Values{}, false
	cmd := s.leaf(use, short, example, func(c *client, args []string) error {
		published, err := get[admin.Revision](c, "/policy", query)
		if err != nil {
			return err
		}
		release, layer, name := published.Release, published.Release.Base, "files for everyone"
		if team := protocol.FoldTeam(given.Get("team")); given.Has("team") {
			layer, name = release.Teams[team], "layer of "+team
		} else if staged {
			if layer, name = (bundle.Layer{}), "stage"; release.Stage != nil {
				layer = release.Stage.Layer
			}
		}
		if len(layer.Source) == 0 {
			return fmt.Errorf("revision %d has no %s; see `halofyctl policy status`", published.Revision, name)
		}
		return run(c, args, layer.Source)
	})
	cmd.Flags().Var(filter{query, "revision", "N"}, "revision", "this revision, not the newest")
	cmd.Flags().Var(filter{given, "team", "TEAM"}, "team", "this team's own layer, not the base")
	cmd.Flags().BoolVar(&staged, "staged", false, "the stage, not the base")
	cmd.MarkFlagsMutuallyExclusive("team", "staged")
	return cmd
}

func (s *settings) policyShow() *cobra.Command {
	return s.onLayer("show", "Print the published files", "policy show --revision 3",
		func(c *client, _ []string, files bundle.Source) error {
			var page strings.Builder
			texts := map[string]string{}
			for _, name := range slices.Sorted(maps.Keys(files)) {
				texts[name] = string(files[name])
				page.WriteString(command.PlainLines("\n==> " + name + " <==\n" + texts[name]))
			}
			if c.json {
				return c.printJSON(texts)
			}
			return c.printText(strings.ReplaceAll(page.String()[1:], "\t", "    "))
		})
}

func (s *settings) policyPull() *cobra.Command {
	return s.onLayer("pull DIR", "Write the published files to a new folder", "policy pull ./policy",
		func(c *client, args []string, files bundle.Source) error {
			if err := writeFolder(args[0], files); err != nil {
				return err
			}
			return c.report(slices.Sorted(maps.Keys(files)), "Wrote %s to %s.", count(len(files), "file"), args[0])
		})
}

func writeFolder(dir string, files bundle.Source) error {
	if err := files.Validate(); err != nil { // which keeps every name inside the folder
		return err
	}
	switch entries, err := os.ReadDir(dir); {
	case len(entries) > 0:
		return fmt.Errorf("%s is not empty; name a new folder, so that no work is overwritten", dir)
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%w; name a new folder", err)
	}
	for name, text := range files {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, text, 0o644); err != nil {
			return err
		}
	}
	return nil
}
