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
	"halofy-agent/protocol/command"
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
		PersistentPreRun: func(cmd *cobra.Command, _ []string) { s.output(cmd).doubtFilters(cmd) },
	}
	flags := root.PersistentFlags()
	flags.StringVar(&s.server, "server", "", "the server's `URL` (default: $HALOFY_SERVER, or "+defaultServer+")")
	flags.StringVar(&s.tokenFile, "token-file", "", "read a token from `FILE`, not from $HALOFY_TOKEN")
	flags.StringVar(&s.caFile, "ca-file", "", "also trust the certificates in this PEM `FILE`")
	flags.BoolVar(&s.json, "json", false, "report in JSON")
	root.AddCommand(s.commands()...)
	return root
}

func (s *settings) commands() []*cobra.Command {
	return slices.Concat(s.contentCommands(), s.deployCommands(), []*cobra.Command{
		s.wait(),
		s.login(), s.logout(), s.whoami(),
		group("roles", "Say who may administer what", s.rolesSet(), s.rolesList()),
		group("groups", "Map your provider's groups to teams and roles", s.groupsMap(), s.groupsUnmap(), s.groupsList()),
		group("tokens", "Make, list and revoke API tokens", s.tokensNew(), s.tokensList(), s.tokensRevoke()),
		group("people", "Add, move, offboard and list people", s.peopleAdd(), s.peopleInvite(), s.peopleMove(),
			s.peopleList(), s.peopleErase(), s.peopleOffboard(), s.peopleReinstate(), s.peopleUnlink()),
		group("teams", "List teams", s.teamsList()),
		group("devices", "Enroll, inspect and revoke devices",
			s.devicesToken(), s.devicesTokens(), s.devicesRevokeToken(), s.devicesList(), s.devicesShow(), s.devicesRevoke()),
		group("setup", "Ask for the instructions, skills and settings that people offer",
			s.setupRequest(), s.setupShow(), s.setupList()),
		group("claims", "Sign people in without a browser", s.claimsNew()),
		group("keys", "List and revoke sign-ins", s.keysList(), s.keysRevoke()),
		group("policy", "Write, test and roll out Rego", slices.Concat(s.policyAuthoring(), s.policyRollout())...),
		group("hosts", "Approve versions of coding agents", s.hostsApprove(), s.hostsWithdraw(), s.hostsList()),
		group("events", "Read the archive", s.eventsExport()),
		group("audit", "See what administrators did, and who signed in", s.auditList(), s.auditVerify()),
		group("grants", "Approve, deny and revoke exceptions to a rule", s.grantsList(), s.grantsApprove(),
			s.grantsEnd("deny", "Refuse a request", "Denied"),
			s.grantsEnd("revoke", "End a grant before it is spent", "Revoked")),
		group("switches", "Turn a part of the agent off, and on again", s.switchesList(),
			s.switchesSet("off", "Turn off an adapter, a gate or a collector"),
			s.switchesSet("on", "Turn it on again")),
		s.usage(),
		group("budget", "Limit what people and teams spend",
			s.budgetSet(), s.budgetList(), s.budgetShow(), s.budgetRaise(), s.budgetRemove()),
		group("prices", "See and change what models cost", s.pricesList(), s.pricesSet(), s.pricesUnset(), s.pricesRefresh()),
		s.subscriptions(),
		s.overview(),
		group("conversations", "List, search and read conversations",
			s.conversationsList(), s.conversationsSearch(), s.conversationsShow()),
		group("decisions", "See what rules have objected to", s.decisionsList(), s.decisionsRules()),
		group("retention", "Set how long content is kept", s.retentionShow(), s.retentionSet(), s.retentionPurge()),
		group("holds", "Keep people's data for a legal matter", s.holdsPlace(), s.holdsList(), s.holdsRelease()),
		group("erasures", "List and verify erasure certificates",
			s.erasuresList(), s.erasuresShow(), s.erasuresKey(), s.erasuresVerify()),
		group("sinks", "Send events to a SIEM, and alerts to a webhook",
			s.sinksOTLP(), s.sinksWebhook(), s.sinksList(), s.sinksRemove()),
		group("memory", "List and remove what coding agents have saved", s.memoryList(), s.memoryRemove()),
	})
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
	return command.Reporting(&cobra.Command{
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
	})
}
