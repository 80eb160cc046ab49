//go:build unix

package main

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-resty/resty/v2"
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
	web := resty.New().SetDisableWarn(true)
	for range b.runs {
		for secret, r := range map[string]*runner{admin.ReadToken(file): &root, token: &scoped} {
			start := time.Now()
			response, err := web.R().SetAuthToken(secret).Get(b.server.URL + admin.Prefix + "/me")
			if err := answered(http.StatusOK, response, err); err != nil {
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
	web := resty.New().SetCookieJar(nil).SetRedirectPolicy(resty.RedirectPolicyFunc(
		func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }))
	submit := func(link string, status int, form map[string]string) error {
		response, err := web.R().SetFormData(form).Post(link)
		return answered(status, response, err)
	}
	email := func(i int) string { return fmt.Sprintf("office%d@example.com", i) }
	for i := range people {
		link, err := b.server.Ctl("people", "add", email(i), "--team", "office")
		if err == nil {
			err = submit(link, http.StatusOK, map[string]string{"password": password, "confirm": password})
		}
		if err != nil {
			return err
		}
	}
	var office errgroup.Group
	start := time.Now()
	for i := range people {
		office.Go(func() error {
			try := func(typed string, status int) error {
				return submit(b.server.URL+"/signin", status, map[string]string{"email": email(i), "password": typed})
			}
			return errors.Join(try(strings.ToUpper(password), http.StatusUnauthorized), try(password, http.StatusSeeOther))
		})
	}
	if err := office.Wait(); err != nil {
		return err
	}
	fmt.Printf("%d people at one address each mistype their password, then sign in, all at once: %.1f s, none refused\n\n",
		people, time.Since(start).Seconds())
	return nil
}

func answered(status int, response *resty.Response, err error) error {
	if err == nil && response.StatusCode() != status {
		return fmt.Errorf("the server answered %s: %.300s", response.Status(), response)
	}
	return err
}
