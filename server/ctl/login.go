package ctl

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
)

const loginPoll = time.Second / 2

func (s *settings) login() *cobra.Command {
	var noBrowser bool
	cmd := &cobra.Command{
		Use: "login", Short: "Sign in as yourself, in a browser", Args: cobra.NoArgs,
		Example: "  halofyctl login --server https://halofy.example.com",
		RunE: func(cmd *cobra.Command, _ []string) error {
			earlier, _ := s.savedLogin() // one that cannot be read is replaced
			secret := admin.LoginPrefix + rand.Text()
			c, err := s.dial(cmd, earlier, secret)
			if err != nil {
				return err
			}
			return s.logIn(c, secret, !noBrowser)
		},
	}
	cmd.Flags().BoolVar(&noBrowser, "no-browser", false, "only print the link")
	return cmd
}

func (s *settings) logIn(c *client, secret string, open bool) error {
	if _, err := s.loginFile(); err != nil {
		return err
	}
	if _, err := get[admin.Me](c, "/me", nil); !unauthorized(err) { // the server must be there, and ours
		return err
	}
	challenge := admin.Challenge(secret)
	link := c.server + admin.LoginPath + "?challenge=" + challenge
	fmt.Fprintf(c.stderr, "Open %s\nand enter the code %s\n", link, admin.LoginCode(challenge))
	if stderr, isFile := c.stderr.(*os.File); open && isFile && term.IsTerminal(int(stderr.Fd())) {
		go func() { _ = browser.OpenURL(link) }() // the link is there to be opened by hand
	}
	me, err := awaitApproval(c)
	if err == nil {
		err = s.saveLogin(savedLogin{Server: c.server, Token: secret, CAFile: c.caFile})
	}
	if err != nil {
		return err
	}
	if s.getenv("HALOFY_TOKEN") != "" {
		c.remark("HALOFY_TOKEN is set, and other commands use it instead until you unset it.")
	}
	return c.report(me, "Signed in to %s as %s: %s.", c.server, me.Name, me.Rights)
}

func awaitApproval(c *client) (admin.Me, error) {
	wait, cancel := context.WithTimeout(c.ctx, admin.LoginWait)
	defer cancel()
	for {
		select {
		case <-wait.Done():
			return admin.Me{}, errors.New("the sign-in was not approved; run `halofyctl login` again")
		case <-time.After(loginPoll):
		}
		if me, err := get[admin.Me](c, "/me", nil); !unauthorized(err) {
			return me, err
		}
	}
}

func unauthorized(err error) bool {
	problem, refused := errors.AsType[*protocol.Problem](err)
	return refused && problem.Code == admin.Unauthorized
}

func (s *settings) logout() *cobra.Command {
	return &cobra.Command{
		Use: "logout", Short: "End the sign-in that login made", Example: "  halofyctl logout", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			saved, err := s.savedLogin()
			if err != nil {
				return err
			}
			own := settings{getenv: s.getenv, server: saved.Server, caFile: s.caFile, json: s.json}
			c, err := own.dial(cmd, saved, saved.Token)
			if err != nil {
				return err
			}
			if saved.Token == "" {
				return c.report(struct{}{}, "You were not signed in.")
			}
			path, _ := s.loginFile() // it was just read
			if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
			if _, err := post[struct{}](c, "/me/logout", nil); err != nil && !unauthorized(err) {
				return fmt.Errorf("the sign-in is removed from this computer, and the server keeps it until it expires: %w", err)
			}
			return c.report(struct{}{}, "Signed out of %s.", c.server)
		},
	}
}

func (s *settings) whoami() *cobra.Command {
	return s.leaf("whoami", "Say who you are, and what you may do", "whoami", func(c *client, _ []string) error {
		me, err := get[admin.Me](c, "/me", nil)
		if err != nil {
			return err
		}
		return c.report(me, "%s at %s: %s", me.Name, c.server, me.Rights)
	})
}
