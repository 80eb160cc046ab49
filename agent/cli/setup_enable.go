package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"halofy-agent/agent/control"
	"halofy-agent/collectors/setup"
	"halofy-agent/hosts"
	"halofy-agent/hosts/all"
	"halofy-agent/protocol"
	"halofy-agent/protocol/command"
	"halofy-agent/protocol/event"
)

type setupOptions struct {
	setup.Scope
	includeProfile bool
	terms          string
}

func (a *app) setupEnable() *cobra.Command {
	var o setupOptions
	cmd := &cobra.Command{
		Use:   "setup-enable",
		Short: "Offer the instructions, skills and a few settings of a project or a profile",
		Long: "Shows where they would go and what would be read, and asks. This command reads none of it: that happens\n" +
			"each time an administrator asks. Choosing a project does not include your profile.",
		Example: "  halofy-agent setup-enable --project . --label \"Payments service\"\n" +
			"  halofy-agent setup-enable --host codex --include-profile --consent " + protocol.SetupTerms,
		Args: cobra.NoArgs,
		RunE: a.do(func(ctx context.Context, _ []string) error { return a.enableSetup(ctx, o) }),
	}
	flags := cmd.Flags()
	flags.StringVar(&o.Project, "project", "", "the project's `DIR`")
	flags.StringVar(&o.Profile, "profile", "", "a profile's `DIR`, such as ~/.claude")
	flags.BoolVar(&o.includeProfile, "include-profile", false, "include the profile that is in use now")
	flags.StringVar(&o.Label, "label", "Project setup", "the name that administrators see")
	flags.StringVar(&o.Host, "host", "", "the coding agent (default: each that your consent covers)")
	flags.StringVar(&o.terms, "consent", "", "agree without being asked, by giving "+protocol.SetupTerms)
	cmd.MarkFlagsMutuallyExclusive("profile", "include-profile")
	cmd.MarkFlagsOneRequired("project", "profile", "include-profile")
	return cmd
}

func (a *app) enableSetup(ctx context.Context, o setupOptions) (err error) {
	if o.terms != "" && o.terms != protocol.SetupTerms {
		return command.Usage("--consent takes %s, once you have read what this command shows without it", protocol.SetupTerms)
	}
	for _, dir := range []*string{&o.Project, &o.Profile} {
		if *dir, err = realFolder(*dir); err != nil {
			return err
		}
	}
	facts, err := control.Report.Call(ctx, a.service, false)
	if err != nil {
		return err
	}
	sharers, err := sharersFor(o, facts.Accounts[0].Consent.Consent)
	if err != nil {
		return err
	}
	change := control.SetupChange{Terms: protocol.SetupTerms}
	a.say("Setup sharing, with %s\n", facts.Link.Server)
	for _, host := range sharers {
		scope := o.Scope
		if scope.Host = host.Spec().Name; o.includeProfile {
			if scope.Profile, err = realFolder(host.Spec().Profile(a.companion.Adapters.Env())); err != nil {
				return err
			}
		}
		a.showScope(host, scope)
		change.Enable = append(change.Enable, scope)
	}
	for _, term := range protocol.SetupDisclosure() {
		a.sayBeside(term.Question, term.Answer)
	}
	a.say("")
	if o.terms == "" {
		if err := a.askYes(ctx, "Offer this setup? Type yes or no: "); err != nil {
			return err
		}
	}
	state, err := control.ShareSetup.Call(ctx, a.service, change)
	if err == nil {
		a.showSetup(state)
	}
	return err
}

// realFolder returns a folder's path without links, so that it cannot be pointed elsewhere later.
func realFolder(name string) (string, error) {
	if name == "" {
		return "", nil
	}
	dir, err := filepath.Abs(name)
	if info, absent := os.Stat(dir); err != nil || absent != nil || !info.IsDir() {
		return "", fmt.Errorf("%s is not a folder that you can open; check the name", name)
	}
	return filepath.EvalSymlinks(dir)
}

func sharersFor(o setupOptions, consent protocol.Consent) (sharers []hosts.Sharer, err error) {
	var names []string
	for _, host := range all.Hosts() {
		if sharer, shares := host.(hosts.Sharer); shares {
			name := host.Spec().Name
			names = append(names, name)
			if consent.Covers(name, event.Setup) && (o.Host == "" || strings.EqualFold(o.Host, name)) {
				sharers = append(sharers, sharer)
			}
		}
	}
	switch {
	case o.Host != "" && !slices.Contains(names, strings.ToLower(o.Host)):
		return nil, command.Usage("--host takes %s", strings.Join(names, " or "))
	case len(sharers) == 0:
		return nil, errors.New("your consent does not cover the setup of " + titles(names) +
			"; run `halofy-agent login` and include setup")
	case len(sharers) > 1 && o.Profile != "":
		return nil, command.Usage("say whose profile it is, with --host %s", strings.Join(names, " or "))
	}
	return sharers, nil
}

func (a *app) showScope(host hosts.Sharer, scope setup.Scope) {
	a.say("%s (%s)", scope.Label, host.Spec().Title)
	project, profile := host.Shareable()
	for _, part := range []struct {
		folder setup.Scope
		hosts.Shareable
	}{{setup.Scope{Project: scope.Project}, project}, {setup.Scope{Profile: scope.Profile}, profile}} {
		if part.folder != (setup.Scope{}) {
			a.showFolders(part.folder)
			a.sayBeside("", fmt.Sprintf("%s; the Markdown and text files in %s; from %s, only %s, and the names in %s.",
				strings.Join(part.Instructions, ", "), strings.Join(part.Skills, " and "), part.Settings,
				strings.Join(part.Values, ", "), strings.Join(part.Names, " and ")))
		}
	}
	a.say("")
}
