package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"halofy-agent/agent/config"
	"halofy-agent/agent/consent"
	"halofy-agent/agent/control"
	"halofy-agent/agent/desktop"
	"halofy-agent/hosts/all"
	"halofy-agent/protocol"
	"halofy-agent/protocol/command"
	"halofy-agent/protocol/event"
)

type loginOptions struct {
	control.SignIn
	categories string
	hosts      []string
	noBrowser  bool
	later      bool
	onDesktop  bool // there is no terminal
}

func (a *app) login() *cobra.Command {
	var o loginOptions
	cmd := &cobra.Command{
		Use:   "login",
		Short: "Sign in, choose what to share, and connect your coding agents",
		Long: "Sign in through the browser, or with a one-use claim from an administrator. Nothing of your\n" +
			"conversations is shared before you agree. Sign in again to share more, or to add a coding agent.",
		Example: "  halofy-agent login\n" +
			"  halofy-agent login --server https://halofy.example.com --claim CLAIM --consent prompts,usage",
		Args: cobra.NoArgs,
		RunE: a.do(func(ctx context.Context, _ []string) error { return a.runLogin(ctx, o) }),
	}
	flags := cmd.Flags()
	flags.StringVar(&o.Server, "server", "", "the server's URL, unless the device is managed ($HALOFY_SERVER)")
	flags.StringVar(&o.Team, "team", "", "which of your teams to work in")
	flags.StringVar(&o.Claim, "claim", "", "sign in with a claim instead of the browser")
	flags.StringVar(&o.categories, "consent", "",
		"what to share: all, none, or some of "+consent.Format(event.Categories()))
	flags.StringSliceVar(&o.hosts, "hosts", nil, "the coding agents to share from (default: all that are found)")
	flags.BoolVar(&o.noBrowser, "no-browser", false, "print the address without opening it")
	flags.BoolVar(&o.later, "later", false, "do not sign in now, and do not ask again for a week")
	cmd.MarkFlagsMutuallyExclusive("team", "claim")
	return cmd
}

func (a *app) runLogin(ctx context.Context, o loginOptions) error {
	if o.later {
		_, err := control.Invited.Call(ctx, a.service, true)
		if err == nil {
			a.say("You will not be asked again for a week.")
		}
		return err
	}
	named, err := hostsNamed(o.hosts)
	if err != nil {
		return err
	}
	o.Consent.Categories = event.Categories()
	if a.cmd.Flags().Changed("consent") {
		if o.Consent.Categories, err = consent.Parse(o.categories); err != nil {
			return command.Usage("%w", err)
		}
	}
	if o.Server == "" && !a.place.Managed() {
		o.Server = os.Getenv("HALOFY_SERVER")
	}
	if err := a.ensureService(ctx); err != nil {
		return err
	}
	disclosure, err := control.Disclose.Call(ctx, a.service, o.SignIn)
	if err != nil {
		return errors.Join(err, a.staleVariables(ctx))
	}
	found, err := a.hostsFound(ctx)
	if err != nil {
		return err
	}
	o.Consent.Disclosure, o.Consent.Hosts = disclosure.Version, found
	if len(named) > 0 {
		o.Consent.Hosts = named
	}

	signIn := a.signInByBrowser
	if o.Claim = strings.TrimSpace(o.Claim); o.Claim != "" {
		signIn = a.signInByClaim
	}
	binding, err := signIn(ctx, o, disclosure)
	if err != nil {
		return err
	}
	a.say("Signed in as %s (%s). You share: %s.",
		binding.Person.Email, binding.Person.Team, consent.Format(binding.Consent.Categories))
	// Policy comes first, so that the first hook meets the organization's rules.
	if err := a.runSync(ctx); err != nil {
		a.say("The service will keep trying to sync: %s", err.Error())
	}
	return a.connect(ctx, slices.Compact(slices.Sorted(slices.Values(slices.Concat(found, named)))))
}

// staleVariables tells of those for reaching the server that have changed since the account's service started.
// The usual case is a second try, after a first that started the service and failed for want of one.
func (a *app) staleVariables(ctx context.Context) (stale error) {
	if a.place.Managed() {
		return nil
	}
	running, unasked := control.Settings.Call(ctx, a.service, control.None{})
	here, unread := config.Load(a.place, "")
	if unasked != nil || unread != nil {
		return nil //nolint:nilerr // this only adds to another error
	}
	here = here.Shown()
	for _, name := range []string{config.CAFile, config.Proxy} {
		variable, was, is := config.Variable(name), running[name], here[name]
		if was.Value != is.Value && (was.Source == variable || is.Source == variable) {
			stale = errors.Join(stale, fmt.Errorf(
				"%s has changed since the service started; run `halofy-agent service restart`, and try again", variable))
		}
	}
	return stale
}

func (a *app) signInByClaim(ctx context.Context, o loginOptions, d control.Disclosure) (protocol.Binding, error) {
	a.showDisclosure(d, o.Consent)
	if !a.cmd.Flags().Changed("consent") {
		var err error
		if o.Consent.Categories, err = a.askConsent(ctx); err != nil {
			return protocol.Binding{}, err
		}
	}
	return control.Redeem.Call(ctx, a.service, o.SignIn)
}

func (a *app) signInByBrowser(ctx context.Context, o loginOptions, d control.Disclosure) (protocol.Binding, error) {
	authorization, err := control.Authorize.Call(ctx, a.service, o.SignIn)
	if err != nil {
		return protocol.Binding{}, err
	}
	a.say("To sign in to %s and choose what to share, open\n\n    %s\n\nand check that it shows the code %s. Waiting...",
		d.Organization, authorization.CompleteURI, authorization.UserCode)
	switch {
	case o.onDesktop:
		if err := desktop.Open(authorization.CompleteURI); err != nil {
			return protocol.Binding{}, fmt.Errorf("opening the browser: %w; run `halofy-agent login` in a terminal", err)
		}
		hint := "The page in your browser should show the code " + authorization.UserCode + "."
		go desktop.Notify(ctx, "Halofy", hint) //nolint:errcheck // the page names the device and account too
	case !o.noBrowser && desktop.Available() && term.IsTerminal(int(os.Stdout.Fd())):
		go desktop.Open(authorization.CompleteURI) //nolint:errcheck // the address is on the screen
	}
	return control.Await.Call(ctx, a.service, control.None{})
}

// hostsFound returns the hosts that are installed in this account, or whose hooks have fired.
func (a *app) hostsFound(ctx context.Context) ([]string, error) {
	if _, err := a.companion.Survey(ctx); err != nil {
		return nil, err
	}
	facts, err := control.Report.Call(ctx, a.service, false)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(all.Names(), func(name string) bool {
		_, found := facts.Accounts[0].Hosts[name]
		return !found
	}), nil
}
