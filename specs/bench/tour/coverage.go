//go:build unix

package tour

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"halofy-agent/agent/cli"
	"halofy-agent/server"
	"halofy-agent/server/ctl"
	"halofy-agent/server/store"
)

// programs returns the command tree of each program that has one.
func programs() map[string]*cobra.Command {
	return map[string]*cobra.Command{
		"halofy-agent": cli.New(), "halofyctl": ctl.Command(os.Getenv), "halofy-server": server.Command(),
	}
}

func commands(root *cobra.Command) (names []string) {
	if root.Runnable() {
		names = append(names, root.CommandPath())
	}
	for _, child := range root.Commands() {
		names = append(names, commands(child)...)
	}
	return names
}

// routes returns the patterns of a server that is opened for the purpose.
func routes(ctx context.Context) ([]string, error) {
	dir, err := os.MkdirTemp("", "halofy-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	s, err := server.New(ctx, server.Config{
		Config: store.Config{Dir: dir}, URL: "http://127.0.0.1", Log: slog.New(slog.DiscardHandler),
	})
	if err != nil {
		return nil, err
	}
	return s.Routes(), s.Close()
}

// Untimed gives the reason for each command that no tour takes in, by the start of its name.
func Untimed() map[string]string {
	const manager, resident = "the part service times it, under systemd", "it does not end; see the part rest"
	return map[string]string{
		"halofy-agent service install":   manager,
		"halofy-agent service uninstall": manager,
		"halofy-agent service run":       resident,
		"halofy-agent companion":         resident,
		"halofy-agent hook":              "the part hooks times it, with the service down",
		"halofy-agent hosts review":      "the part review times it, with real hosts",
	}
}

// Missed returns an error that names each command and route which none of some tours timed.
func Missed(ctx context.Context, tours ...*Tour) error {
	due, err := routes(ctx)
	due = slices.DeleteFunc(due, func(pattern string) bool { return !strings.Contains(pattern, " ") }) // those refuse
	for _, root := range programs() {
		due = append(due, commands(root)...)
	}
	timed := map[string]float64{"GET /healthz": 0} // which is the floor
	for _, t := range tours {
		maps.Copy(timed, t.Commands.Medians())
		maps.Copy(timed, t.Routes.Medians())
	}
	if tours[0].Spare == "" {
		timed["halofy-server migrate"] = 0 // there is no PostgreSQL
	}
	excuses := slices.Collect(maps.Keys(Untimed()))
	due = slices.DeleteFunc(due, func(name string) bool {
		_, ok := timed[name]
		return ok || slices.ContainsFunc(excuses, func(start string) bool { return strings.HasPrefix(name, start) })
	})
	if slices.Sort(due); err == nil && len(due) > 0 {
		return errors.New("these were not timed; add them to a script in specs/bench/tour: " + strings.Join(due, ", "))
	}
	return err
}
