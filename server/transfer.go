package server

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"halofy-agent/protocol/command"
	"halofy-agent/server/store"
)

// transfer is a command that copies the whole database. It works on the data
// folder and not through the admin API, since it needs the master key.
type transfer struct {
	use, short, long, example string
	database                  string // what --database means
	done                      string // what to do next
	run                       func(_ context.Context, _ store.Config, args []string, apply bool) (store.Transfer, error)
	args                      cobra.PositionalArgs
}

func transferCommands() []*cobra.Command {
	return []*cobra.Command{transfer{
		use: "backup FILE --data DIR", args: cobra.ExactArgs(1),
		short: "Write the database to a new file, and check that",
		long: "The file is of one moment, while servers go on running. It is encrypted with DIR/master.key,\n" +
			"which it does not hold, and can be restored to SQLite or PostgreSQL.",
		example:  "backup /backups/halofy-2027-01-31 --data /var/lib/halofy-server --apply",
		database: "the postgres:// `URL` that the server uses, if any",
		done:     "Keep master.key, restrictions and the folder erased/ as well, apart from this file.",
		run: func(ctx context.Context, config store.Config, args []string, apply bool) (store.Transfer, error) {
			if err := command.NotStdout(args[0]); err != nil {
				return store.Transfer{}, err
			}
			return store.Backup(ctx, config, args[0], apply)
		},
	}.command(), transfer{
		use: "restore FILE --data DIR", args: cobra.ExactArgs(1),
		short: "Fill an empty database from a backup, and check it",
		long: "First copy master.key into DIR, with the newest restrictions and erased/ that you have: they\n" +
			"repeat later holds, revocations and erasures. The preview reads and checks the whole file.",
		example:  "restore /backups/halofy-2027-01-31 --data /var/lib/halofy-server --apply",
		database: "the postgres:// `URL` of an empty database, to fill in place of SQLite",
		done:     "Before you start the server, see that no hold or revocation came after the files in the data folder.",
		run: func(ctx context.Context, config store.Config, args []string, apply bool) (store.Transfer, error) {
			if apply {
				if err := makePrivate(config.Dir); err != nil {
					return store.Transfer{}, err
				}
			}
			return store.Restore(ctx, config, args[0], apply)
		},
	}.command(), transfer{
		use: "migrate --data DIR --database URL", args: cobra.NoArgs,
		short:    "Copy the SQLite database to an empty PostgreSQL database, and check it",
		long:     "Stop the server first. The SQLite database is left as it is.",
		example:  "migrate --data /var/lib/halofy-server --database postgres://halofy@db.example.com/halofy --apply",
		database: "the postgres:// `URL` of the empty database",
		done:     "Start the server with the same --database. Then delete halofy.db: erasure and retention pass it by.",
		run:      migrate,
	}.command()}
}

func migrate(ctx context.Context, config store.Config, _ []string, apply bool) (store.Transfer, error) {
	if config.Database == "" {
		return store.Transfer{}, command.Usage("--database is required: name the PostgreSQL database to fill")
	}
	if apply {
		lock := inUse(config.Dir)
		if free, err := lock.TryLock(); err != nil {
			return store.Transfer{}, fmt.Errorf("%w; check --data", err)
		} else if !free {
			return store.Transfer{}, errors.New("a server is using this data folder, " +
				"and what it archives from now on would be left behind; stop it first")
		}
		defer lock.Close()
	}
	return store.Migrate(ctx, config, apply)
}

func (t transfer) command() *cobra.Command {
	var config store.Config
	var apply, asJSON bool
	cmd := &cobra.Command{
		Use: t.use, Short: t.short, Long: t.short + ".\n\n" + t.long, Example: "  halofy-server " + t.example, Args: t.args,
		RunE: func(c *cobra.Command, args []string) error {
			if config.Dir == "" {
				return command.Usage("--data is required: name the server's data folder")
			}
			copied, err := t.run(c.Context(), config, args, apply)
			if err != nil {
				return err
			} else if asJSON {
				return command.JSON(c.OutOrStdout(), copied)
			}
			return t.report(c.OutOrStdout(), copied)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&config.Dir, "data", "", "the server's data folder, `DIR`")
	flags.StringVar(&config.Database, "database", "", t.database)
	flags.BoolVar(&apply, "apply", false, "do it; without this, nothing is written")
	flags.BoolVar(&asJSON, "json", false, "report in JSON")
	return cmd
}

func (t transfer) report(out io.Writer, copied store.Transfer) error {
	w := bufio.NewWriter(out) // which keeps its first error for Flush
	var tables [][]string
	var rows int64
	for _, table := range copied.Tables {
		if rows += table.Rows; table.Rows > 0 {
			tables = append(tables, []string{table.Table, fmt.Sprintf("%10d", table.Rows), fmt.Sprintf("%.16s", table.Hash)})
		}
	}
	fmt.Fprint(w, command.Table(tables, 1))
	what := fmt.Sprintf("%d rows as of %s", rows, copied.Made.Format(time.RFC3339))
	if !copied.Applied {
		fmt.Fprintf(w, "This would copy %s. Nothing was written; add --apply.\n", what)
		return w.Flush()
	}
	fmt.Fprintf(w, "Copied %s. Read back, every table has the same count and SHA-256.\n", what)
	if copied.Erased > 0 {
		fmt.Fprintf(w, "People who had been erased since then, and were erased again: %d.\n", copied.Erased)
	}
	if copied.Restricted {
		fmt.Fprintln(w, "Later holds, revocations and offboardings were repeated, from the file restrictions.")
	}
	if copied.Unaudited != "" {
		fmt.Fprintf(w, "The audit log could not be told of it: %s.\n", copied.Unaudited)
	}
	fmt.Fprintln(w, t.done)
	return w.Flush()
}
