// Package ctl is halofyctl, the administrator's command line. It knows the server
// only through the admin API.
//
// What a script would capture (a token, a claim, a link, a table, JSON) goes to
// stdout, and remarks go to stderr. Much of what is shown was written by devices,
// so everything passes through output.go, which keeps it from steering a terminal.
package ctl

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"halofy-agent/protocol"
)

// settings are the flags that every command takes.
type settings struct {
	getenv                    func(string) string
	server, tokenFile, caFile string
	json                      bool
}

// Command returns the command line of halofyctl.
func Command(getenv func(string) string) *cobra.Command {
	s := &settings{getenv: getenv}
	root := &cobra.Command{
		Use:     "halofyctl",
		Version: protocol.Version,
		Short:   "Administer a halofy-server",
		Example: `  halofyctl login --server https://halofy.example.com
  halofyctl people add ada@example.com --team acme/eng
  halofyctl devices token`,
	}
	flags := root.PersistentFlags()
	flags.StringVar(&s.server, "server", "", "the server's `URL` (default: $HALOFY_SERVER, or "+defaultServer+")")
	flags.StringVar(&s.tokenFile, "token-file", "", "read a token from `FILE`, not from $HALOFY_TOKEN")
	flags.StringVar(&s.caFile, "ca-file", "", "also trust the certificates in this PEM `FILE`")
	flags.BoolVar(&s.json, "json", false, "report in JSON")
	root.AddCommand(
		group("people", "Add, move, offboard and list people", s.peopleAdd(), s.peopleInvite(), s.peopleMove(),
			s.peopleList(), s.peopleErase(), s.peopleOffboard(), s.peopleReinstate(), s.peopleUnlink()),
		group("teams", "List teams", s.teamsList()),
		group("devices", "Enroll, inspect and revoke devices",
			s.devicesToken(), s.devicesTokens(), s.devicesRevokeToken(), s.devicesList(), s.devicesShow(), s.devicesRevoke()),
		s.setupCommands(),
		group("claims", "Sign people in without a browser", s.claimsNew()),
		group("keys", "List and revoke sign-ins", s.keysList(), s.keysRevoke()),
		group("policy", "Write, test and roll out Rego", slices.Concat(s.policyAuthoring(), s.policyRollout())...),
		group("hosts", "Approve versions of coding agents", s.hostsApprove(), s.hostsWithdraw(), s.hostsList()),
		group("events", "Read the archive", s.eventsExport()),
		group("audit", "See what administrators did, and who signed in", s.auditList(), s.auditVerify()),
	)
	root.AddCommand(s.memoryCommand(), s.wait())
	root.AddCommand(s.contentCommands()...)
	root.AddCommand(slices.Concat(s.spendCommands(), s.exceptionCommands(), s.deployCommands())...)
	root.AddCommand(s.accessCommands()...)
	root.AddCommand(s.recordCommands()...)
	root.AddCommand(s.consoleCommands()...)
	return root
}

func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	g := &cobra.Command{Use: name, Short: short, Example: commands[0].Example}
	g.AddCommand(commands...)
	return g
}

// leaf returns a command that takes the arguments that use names after its first
// word, and runs with a client. Those in square brackets may be left out.
func (s *settings) leaf(use, short, example string, run func(c *client, args []string) error) *cobra.Command {
	names := strings.Fields(use)[1:]
	return &cobra.Command{
		Use: use, Short: short, Example: "  halofyctl " + example,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) < len(names)-strings.Count(use, "[") || slices.Contains(args, "") {
				return fmt.Errorf("an argument is missing or empty: %s", use)
			}
			if len(args) > len(names) {
				return fmt.Errorf("the argument %q is one too many", args[len(names)])
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			c, err := s.connect(cmd)
			if err != nil {
				return err
			}
			return run(c, args)
		},
	}
}
