package cli

import (
	"context"
	"os"
	"runtime"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"halofy-agent/agent/control"
	"halofy-agent/agent/desktop"
	"halofy-agent/agent/identity"
	"halofy-agent/agent/uplink"
)

func (a *app) invite() *cobra.Command {
	var onDesktop bool
	cmd := &cobra.Command{
		Use:   "invite",
		Short: "Invite this account to sign in, once (runs at login)",
		Long: "On a managed device, print one line in an interactive shell, or with --desktop show a notification that\n" +
			"leads to the browser. It says nothing to scripts, to service accounts or to anyone who was invited before.",
		Example: "  halofy-agent invite --desktop",
		Args:    cobra.NoArgs,
		// Nothing that goes wrong here may get in the way of a login.
		RunE: a.do(func(ctx context.Context, _ []string) error {
			if onDesktop {
				a.inviteOnDesktop(ctx)
			} else if term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stdout.Fd())) {
				a.inviteInShell(ctx)
			}
			return nil
		}),
	}
	cmd.Flags().BoolVar(&onDesktop, "desktop", false, "ask on the desktop, and see the sign-in through")
	return cmd
}

func (a *app) inviteInShell(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	if invite, _ := control.Invitation.Call(ctx, a.service, control.None{}); invite == control.InviteNow {
		a.say("Halofy: sign in and choose what your AI coding agents share: halofy-agent login (or: login --later)")
		_, _ = control.Invited.Call(ctx, a.service, false)
	}
}

func (a *app) inviteOnDesktop(ctx context.Context) {
	if !desktop.Available() || !identity.Human(ctx, identity.Self().ID) {
		return
	}
	if runtime.GOOS == "windows" { // which has no other way to start it at logon
		_ = a.place.Launch("companion")
	}
	disclosure, due := a.awaitInvitation(ctx)
	if !due {
		return
	}
	answer, err := desktop.Ask(ctx, desktop.Question{
		Title: "Sign in to Halofy",
		Text: "Halofy looks after AI coding agents for " + disclosure.Organization +
			". Sign in and choose what they share. " +
			"Nothing of your conversations is shared before you agree.",
		Yes: "Sign in", Later: "Later",
	})
	if err != nil { // it was not seen, so it does not count
		return
	}
	// Only "later" brings it back, and so does a sign-in that is started and not finished.
	_, _ = control.Invited.Call(ctx, a.service, answer != desktop.Dismissed)
	if answer != desktop.Accepted {
		return
	}
	outcome := "You are signed in. New conversations follow your choices; `halofy-agent consent` shows them."
	if err := a.runLogin(ctx, loginOptions{onDesktop: true}); err != nil {
		outcome = "Signing in did not finish: " + err.Error()
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	_ = desktop.Notify(ctx, "Halofy", outcome)
}

// awaitInvitation waits out a login that is quicker than the service, the managed
// configuration or the network. On macOS and Windows it is started again every hour.
func (a *app) awaitInvitation(ctx context.Context) (control.Disclosure, bool) {
	if runtime.GOOS != "linux" {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Hour)
		defer cancel()
	}
	for backoff := new(uplink.Backoff); ctx.Err() == nil; uplink.Sleep(ctx, backoff.Next(nil)) {
		switch invite, err := control.Invitation.Call(ctx, a.service, control.None{}); {
		case invite == control.InviteNow:
			if disclosure, err := control.Disclose.Call(ctx, a.service, control.SignIn{}); err == nil {
				return disclosure, true
			}
		case invite != control.InviteEarly && !control.Unreachable(err):
			return control.Disclosure{}, false
		}
	}
	return control.Disclosure{}, false
}
