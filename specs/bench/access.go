//go:build unix

package main

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"halofy-agent/server/admin"
)

// access times what it costs to know who is calling, and a whole office that signs in at once.
func (b *bench) access() error { return errors.Join(b.timeTokens(), b.timeOffice()) }

func (b *bench) timeTokens() error {
	file, err := os.ReadFile(filepath.Join(b.server.Data(), "admin.token"))
	if err != nil {
		return err
	}
	token, err := b.server.Ctl("tokens", "new", "bench", "--role", "auditor")
	if err != nil {
		return err
	}
	var root, scoped runner
	for range b.runs {
		for secret, r := range map[string]*runner{admin.ReadToken(file): &root, token: &scoped} {
			request, err := http.NewRequest(http.MethodGet, b.server.URL+admin.Prefix+"/me", nil)
			if err != nil {
				return err
			}
			request.Header.Set("Authorization", "Bearer "+secret)
			start := time.Now()
			if err := answered(http.StatusOK)(http.DefaultClient.Do(request)); err != nil {
				return err
			}
			r.times = append(r.times, time.Since(start))
		}
	}
	fmt.Printf("An admin request with an API token, looked up each time: median %.2f ms, p99 %.2f ms "+
		"(with admin.token, which is not: %.2f ms)\n", scoped.percentile(50), scoped.percentile(99), root.percentile(50))
	return nil
}

func (b *bench) timeOffice() error {
	const people, password = 200, "plenty of plain words"
	client := &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	email := func(i int) string { return fmt.Sprintf("office%d@example.com", i) }
	for i := range people {
		link, err := b.server.Ctl("people", "add", email(i), "--team", "office")
		if err == nil {
			err = answered(http.StatusOK)(client.PostForm(link, url.Values{"password": {password}, "confirm": {password}}))
		}
		if err != nil {
			return err
		}
	}
	var office errgroup.Group
	start := time.Now()
	for i := range people {
		office.Go(func() error {
			try := func(typed string) (*http.Response, error) {
				return client.PostForm(b.server.URL+"/signin", url.Values{"email": {email(i)}, "password": {typed}})
			}
			return errors.Join(answered(http.StatusUnauthorized)(try(strings.ToUpper(password))),
				answered(http.StatusSeeOther)(try(password)))
		})
	}
	if err := office.Wait(); err != nil {
		return err
	}
	fmt.Printf("%d people at one address each mistype their password, then sign in, all at once: %.1f s, none refused\n\n",
		people, time.Since(start).Seconds())
	return nil
}

// answered returns a check that a request got a status.
func answered(status int) func(*http.Response, error) error {
	return func(response *http.Response, err error) error {
		if err != nil {
			return err
		}
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		if response.StatusCode != status {
			return fmt.Errorf("%s answered %s: %.300s", response.Request.URL.Path, response.Status, body)
		}
		return err
	}
}
