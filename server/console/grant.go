package console

import (
	"cmp"
	"net/http"

	"halofy-agent/server/admin"
	"halofy-agent/server/store"
)

// byLink is how the audit log names someone who had a request's link, and gave no password.
const byLink store.Actor = "link"

// exception is the state of the form on which a person approves their own grant.
type exception struct {
	admin.Grant
	Message string // the rule's
	Minutes float64
	approver
}

func (c *console) findGrant(r *http.Request) (exception, error) {
	grant, rule, err := c.Store.OwnGrant(r.Context(), r.PathValue("secret"))
	return exception{grant, rule.Message, store.SelfGrantLifetime.Minutes(), approverOf(r)}, err
}

func (c *console) showOwnGrant(_ http.ResponseWriter, r *http.Request) view {
	form, err := c.findGrant(r)
	if err != nil {
		return view{page: "nogrant", err: err}
	}
	return view{page: "grant", data: form}
}

func (c *console) decideOwnGrant(w http.ResponseWriter, r *http.Request) view {
	form, err := c.findGrant(r)
	if err != nil {
		return view{page: "nogrant", err: err}
	}
	switch r.PostForm.Get("action") {
	case "approve":
		if _, err = c.confirm(w, r); err == nil {
			err = c.Store.ApproveOwnGrant(r.Context(), form.Grant, form.Email)
		}
		if err == nil {
			return view{page: "granted", data: form}
		}
	case "deny":
		caller, _ := store.CallerOf(r.Context())
		if _, err = c.Store.DenyGrant(r.Context(), cmp.Or(caller.Name, byLink), form.ID); err == nil {
			return view{page: "nogrant", data: form}
		}
	default:
		err = undecided()
	}
	return view{page: "grant", data: form, err: err}
}
