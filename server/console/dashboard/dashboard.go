// Package dashboard is the web console: the pages on which a fleet is run, and on
// which each person sees their own data.
//
// It knows the server only through the admin API, which it calls in this process
// as the person who is signed in, so a page can show nothing that halofyctl would
// be refused. A page is a function that fetches (visit.go) and a template of the
// same name. All that changes something is an action, which is declared as data
// and asks before it acts (action.go). What a role cannot use is not shown.
//
// There is no script, and all text from devices and people passes through html/template.
package dashboard

import (
	"context"
	"embed"
	"html/template"
	"net/http"
	"time"

	"halofy-agent/server/api"
	"halofy-agent/server/console"
	"halofy-agent/server/site"
)

//go:embed pages
var files embed.FS

type dashboard struct {
	*api.API
	zone      *time.Location
	templates *template.Template
	actions   map[string]action
}

// data is what a page's template shows.
type data = map[string]any

// A page is shown at the path of its section, or below it.
type page struct {
	path, template string
	fetch          func(*visit) data
}

func pages() []page {
	return []page{
		{console.FrontPath, "overview", overview},
		{"/devices", "devices", devices},
		{"/devices/{id}", "device", device},
		{"/people", "people", people},
		{"/people/{id}", "person", person},
		{"/conversations", "conversations", conversations("")},
		{"/conversations/{id}", "conversation", conversation("")},
		{"/usage", "usage", usage},
		{"/budgets", "budgets", budgets},
		{"/subscriptions", "subscriptions", subscriptions},
		{"/decisions", "decisions", decisions},
		{"/grants", "grants", grants},
		{"/policy", "policy", policy},
		{"/policy/{id}", "revision", revision},
		{"/content", "content", content},
		{"/content/item", "item", item},
		{"/audit", "audit", audit},
		{minePath, "mine", mine},
		{minePath + "/views", "views", views},
		{minePath + "/conversations", "conversations", conversations(minePath)},
		{minePath + "/conversations/{id}", "conversation", conversation(minePath)},
	}
}

// Register adds the console to mux. The API must have been registered.
func Register(ctx context.Context, mux *site.Mux, a *api.API) (err error) {
	d := &dashboard{API: a, actions: actions()}
	if d.zone, err = a.Store.Zone(ctx); err != nil {
		return err
	}
	d.templates, err = template.New("").Funcs(console.Funcs(a.Site)).Funcs(d.funcs()).ParseFS(files, "pages/*.html")
	if err != nil {
		return err
	}
	origins, err := console.OwnForms(a.Site)
	if err != nil {
		return err
	}
	handle := func(pattern string, serve func(*visit)) {
		mux.Handle(pattern, origins.Handler(a.SignedIn(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			serve(&visit{d: d, w: w, r: r})
		}))))
	}
	for _, p := range pages() {
		handle("GET "+p.path, func(v *visit) {
			if p.path == console.FrontPath && !v.Allows("GET /overview") {
				http.Redirect(v.w, v.r, minePath, http.StatusFound)
				return
			}
			v.show(p.template, p.fetch(v))
		})
	}
	for name, act := range d.actions {
		handle("GET "+actionPath+name, act.ask)
		handle("POST "+actionPath+name, act.perform)
	}
	handle("GET "+minePath+"/export", export)
	return nil
}
