package fleet

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"

	"halofy-agent/server/admin"
	"halofy-agent/server/store"
)

// Pages lists addresses of the console that any seeded fleet has, with the filters and searches that cost most.
func Pages() []string {
	const busiest = "ana.novak@example.com"
	return []string{
		"/overview", "/overview?team=acme/eng", "/devices", "/devices?name=nobody", "/devices?health=silent&team=acme/eng",
		"/people", "/people?name=nobody", "/people/" + busiest, "/conversations", "/conversations?host=muse&team=acme/eng",
		"/conversations?words=the", "/conversations?words=terraform+destroy&team=acme/eng", "/conversations?words=nowhere",
		"/usage", "/usage?team=acme/eng", "/budgets", "/subscriptions", "/subscriptions?team=acme/eng", "/decisions",
		"/decisions?effect=granted", "/grants", "/policy", "/policy/3", "/content", "/me",
	}
}

// Visitor is a browser in which one of a fleet's people is signed in.
type Visitor struct {
	Server string // its URL
	client *http.Client
}

// SignIn gives a person a right and a password, and signs them in at a server that runs on the database.
func SignIn(ctx context.Context, config store.Config, server, email string, right admin.Right) (*Visitor, error) {
	db, err := store.Open(ctx, config)
	if err != nil {
		return nil, err
	}
	_, refused := db.Assign(ctx, Administrator, admin.Assignment{Email: email, Right: right})
	invited, err := db.Invite(ctx, Administrator, email)
	if err := errors.Join(refused, err, db.Close()); err != nil {
		return nil, err
	}
	jar, err := cookiejar.New(nil)
	v, password := &Visitor{server, &http.Client{Jar: jar}}, store.NewSecret("password")
	form := url.Values{"email": {email}, "password": {password}, "confirm": {password}}
	for _, path := range []string{"/invite/" + invited.Invitation, "/signin"} {
		if err == nil {
			_, err = read(v.client.PostForm(server+path, form))
		}
	}
	return v, err
}

// Open returns a page.
func (v *Visitor) Open(path string) (string, error) { return read(v.client.Get(v.Server + path)) }

func read(response *http.Response, err error) (string, error) {
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	if at := response.Request.URL; response.StatusCode != http.StatusOK || at.Path == "/signin" {
		return "", fmt.Errorf("%s answered %s", at, response.Status)
	}
	page, err := io.ReadAll(response.Body)
	return string(page), err
}
