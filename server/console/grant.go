package console

import (
	"net/http"

	"halofy-agent/protocol"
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
	Email   string
}

func (c *console) findGrant(r *http.Request) (exception, error) {
	grant, rule, err := c.Store.OwnGrant(r.Context(), r.PathValue("secret"))
	return exception{grant, rule.Message, store.SelfGrantLifetime.Minutes(), store.Fold(r.PostForm.Get("email"))}, err
}

func (c *console) showGrant(r *http.Request) view {
	form, err := c.findGrant(r)
	if err != nil {
		return view{page: "nogrant", err: err}
	}
	return view{"grant", form, nil}
}

func (c *console) decideGrant(r *http.Request) view {
	form, err := c.findGrant(r)
	if err != nil {
		return view{page: "nogrant", err: err}
	}
	switch r.PostForm.Get("action") {
	case "approve":
		if err = c.authenticate(r, form.Email, r.PostForm.Get("password")); err == nil {
			err = c.Store.ApproveOwnGrant(r.Context(), form.Grant, form.Email)
		}
		if err == nil {
			return view{"granted", form, nil}
		}
	case "deny":
		if _, err = c.Store.DenyGrant(r.Context(), byLink, form.ID); err == nil {
			return view{"nogrant", form, nil}
		}
	default:
		err = admin.Refuse(protocol.InvalidRequest, "nothing was decided; choose to approve or to refuse")
	}
	return view{"grant", form, err}
}
