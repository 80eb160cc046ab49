package dashboard

import (
	"cmp"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
	"halofy-agent/server/api"
	"halofy-agent/server/console"
	"halofy-agent/server/site"
	"halofy-agent/server/store"
)

const (
	// pageSize is the length of a list that has a page to itself, and glance that of one which shares it.
	pageSize, glance = 50, 6
	// noticeCookie carries what an action did to the page that follows it.
	noticeCookie = "notice"
)

// visit is one request for a page. Its first error stands, and every later call
// of the API does nothing, so a page's function needs no checks of its own.
// Templates see its exported names.
type visit struct {
	d   *dashboard
	w   http.ResponseWriter
	r   *http.Request
	err error

	Data    data
	Problem *protocol.Problem
	Notice  string
}

func get[Out any](v *visit, path string, in any) (out Out) {
	if v.err == nil {
		out, v.err = api.Get[Out](v.r.Context(), v.d.API, path, in)
	}
	return out
}

func post[Out any](v *visit, path string, in any) (out Out) {
	if v.err == nil {
		out, v.err = api.Post[Out](v.r.Context(), v.d.API, path, in)
	}
	return out
}

// first returns the start of a list.
func first[Item any](v *visit, path string, in any, limit int) admin.Page[Item] {
	return listFrom[Item](v, path, in, store.Paging{Limit: limit})
}

// list returns the part of a page's main list that its address asks for.
func list[Item any](v *visit, path string, in any, limit int) admin.Page[Item] {
	return listFrom[Item](v, path, in, store.Paging{After: v.value("after"), Limit: limit})
}

func listFrom[Item any](v *visit, path string, in any, p store.Paging) (page admin.Page[Item]) {
	if v.err == nil {
		page, v.err = api.List[Item](v.r.Context(), v.d.API, path, in, p)
	}
	return page
}

// query reads the parameters of the page's address as the API would. It comes before any use of them.
func query[In any](v *visit) In {
	parameters, err := url.ParseQuery(v.r.URL.RawQuery)
	if err != nil {
		v.refuse("the address is damaged; check the link")
	}
	in, _, err := api.Query[In](parameters)
	v.err = cmp.Or(v.err, err)
	return in
}

func (v *visit) refuse(format string, args ...any) {
	v.err = cmp.Or(v.err, admin.Refuse(protocol.InvalidRequest, format, args...))
}

// show answers with a page, or with what went wrong while it was fetched.
func (v *visit) show(name string, shown data) {
	if v.err != nil && !v.mistyped(name) {
		name = "problem"
	}
	v.render(name, shown)
}

// mistyped reports whether the fault is in what was typed in a page's filters. They then stay, to be put right.
func (v *visit) mistyped(name string) bool {
	problem, refused := errors.AsType[*protocol.Problem](v.err)
	return refused && (problem.Code == protocol.InvalidRequest || problem.Code == admin.NotFound) &&
		slices.Contains([]string{"conversations", "decisions", "budgets", "subscriptions"}, name) &&
		v.Param("words")+v.Param("person")+v.Param("scope") != ""
}

func (v *visit) render(name string, shown data) {
	status := http.StatusOK
	if v.Data = shown; v.err != nil {
		status, v.Problem = v.d.Explain(v.w, v.r, v.err)
	}
	if v.Notice, _ = url.QueryUnescape(v.d.Cookie(v.r, noticeCookie)); v.Notice != "" {
		v.d.SetCookie(v.w, noticeCookie, "", 0)
	}
	console.Render(v.w, v.r, v.d.Site, status, v.d.templates.Lookup(name+".html"), v)
}

// leave sends the browser on to a page, which says what was done.
func (v *visit) leave(address, notice string) {
	const maxNotice = 1000 // escaped, it still fits a cookie
	notice, _ = clip(notice, maxNotice)
	v.d.SetCookie(v.w, noticeCookie, url.QueryEscape(notice), time.Minute)
	http.Redirect(v.w, v.r, address, http.StatusSeeOther)
}

// Caller returns who is signed in.
func (v *visit) Caller() store.Caller {
	caller, _ := store.CallerOf(v.r.Context())
	return caller
}

// Allows reports whether the person may use a route of the API, such as "GET /audit".
func (v *visit) Allows(route string) bool { return v.d.Allows(v.r.Context(), route) }

// Can reports whether the person may take an action: in one of some teams, if any are given.
func (v *visit) Can(name string, teams ...string) bool {
	allowed := len(teams) == 0
	for _, team := range teams {
		allowed = allowed || strings.Contains(team, "@") || v.Caller().Rights.Allow(admin.Manage, team)
	}
	return allowed && v.Allows(v.d.actions[name].route)
}

// Manages reports whether the person may change another: one in their teams alone, who holds no more than they.
func (v *visit) Manages(p admin.Person) bool {
	rights := v.Caller().Rights
	outside := func(team string) bool { return !rights.Allow(admin.Manage, team) }
	return v.Can("move") && !slices.ContainsFunc(p.Teams, outside) && rights.Cover(p.Rights...)
}

// UsesPasswords reports whether people sign in here, rather than at a provider.
func (v *visit) UsesPasswords() bool { return v.d.Provider == nil }

// CSRF returns what each form that is posted must carry.
func (v *visit) CSRF() string { return site.CSRF(v.r.Context()) }

// Path returns the path of the page.
func (v *visit) Path() string { return v.r.URL.Path }

// Param returns a parameter of the page's address.
func (v *visit) Param(name string) string { return v.r.URL.Query().Get(name) }

// Filtered reports whether the address selects only a part of the page's list.
func (v *visit) Filtered() bool {
	for values := range maps.Values(v.r.URL.Query()) {
		if strings.Join(values, "") != "" {
			return true
		}
	}
	return false
}

// With returns the address of this page from its start, with some parameters changed.
func (v *visit) With(pairs ...any) string {
	parameters := v.r.URL.Query()
	parameters.Del("after")
	return address(v.r.URL.EscapedPath(), parameters, pairs)
}

// Teams returns the teams that the person may filter by.
func (v *visit) Teams() []admin.Team {
	// The page is being written by now. Without them, its filter is only shorter.
	teams, _ := api.List[admin.Team](v.r.Context(), v.d.API, "/teams", nil, store.Paging{})
	return teams.Items
}
