// Package console serves the pages that people see: setting a password from an
// invitation, approving a sign-in, and approving one's own grant.
//
// They are plain forms, with no script, no cookie and no outside request. Every
// form carries its own proof (a password or an invitation), and one posted from
// another site is refused.
package console

import (
	"bytes"
	"embed"
	"html/template"
	"net/http"
	"strings"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
	"halofy-agent/server/password"
	"halofy-agent/server/site"
)

// MaxForm is the largest form, in bytes.
const MaxForm = 16 << 10

const contentPolicy = "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; " +
	"frame-ancestors 'none'; base-uri 'none'"

//go:embed pages assets
var files embed.FS

type console struct {
	*site.Site
	pages  *template.Template
	hasher *password.Hasher
}

// Register adds the pages to mux.
func Register(mux *http.ServeMux, s *site.Site) error {
	pages, err := template.New("").Funcs(template.FuncMap{
		"describe":   protocol.Describe,
		"disclosure": s.Disclosure,
		"prose":      prose,
		"sentence":   sentence,
	}).ParseFS(files, "pages/*.html")
	if err != nil {
		return err
	}
	origins := http.NewCrossOriginProtection()
	if err := origins.AddTrustedOrigin(s.URL); err != nil { // a proxy may rewrite Host
		return err
	}
	c := &console{s, pages, password.NewHasher()}
	for pattern, handle := range map[string]func(*http.Request) view{
		"GET " + site.ConnectPath:              c.showRequest,
		"POST " + site.ConnectPath:             c.decide,
		"GET " + site.InvitePath + "{secret}":  c.showInvitation,
		"POST " + site.InvitePath + "{secret}": c.setPassword,
		"GET " + site.GrantPath + "{secret}":   c.showGrant,
		"POST " + site.GrantPath + "{secret}":  c.decideGrant,
		"/":                                    notFound,
	} {
		mux.Handle(pattern, origins.Handler(c.rendering(handle)))
	}
	mux.Handle("GET /{$}", http.RedirectHandler(site.ConnectPath, http.StatusFound))
	mux.Handle("GET /assets/{name}", http.FileServerFS(files))
	return nil
}

// view is a page to render. If err is set, the page says what went wrong.
type view struct {
	page string
	data any
	err  error
}

func (c *console) rendering(handle func(*http.Request) view) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		r.Body = http.MaxBytesReader(w, r.Body, MaxForm)
		v := view{page: "stopped", err: admin.Refuse(protocol.InvalidRequest,
			"the form is too large or damaged; go back and try again")}
		if r.ParseForm() == nil {
			v = handle(r)
		}
		status, problem := http.StatusOK, (*protocol.Problem)(nil)
		if v.err != nil {
			status, problem = c.Explain(w, r, v.err)
		}
		var page bytes.Buffer
		if err := c.pages.ExecuteTemplate(&page, v.page+".html", map[string]any{
			"Data": v.data, "Problem": problem,
		}); err != nil {
			status, problem = c.Explain(w, r, err)
			http.Error(w, problem.Description, status)
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Header().Set("Content-Security-Policy", contentPolicy)
		w.Header().Set("Referrer-Policy", "same-origin") // a link's secret is in its address
		w.WriteHeader(status)
		_, _ = page.WriteTo(w) // it fails only if the browser has gone
	}
}

func notFound(*http.Request) view {
	return view{page: "stopped", err: admin.Refuse(admin.NotFound, "there is no page at this address; check the link")}
}

// prose renders text in which commands are in backticks.
func prose(text string) template.HTML {
	parts := strings.Split(template.HTMLEscapeString(text), "`")
	for i := 1; i < len(parts); i += 2 {
		parts[i] = "<code>" + parts[i] + "</code>"
	}
	return template.HTML(strings.Join(parts, ""))
}

// sentence gives an error's text, or a category's name, a capital.
func sentence(text string) string { return strings.ToUpper(text[:1]) + text[1:] }
