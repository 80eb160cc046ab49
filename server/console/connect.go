package console

import (
	"net/http"
	"slices"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/server/admin"
	"halofy-agent/server/site"
	"halofy-agent/server/store"
)

// approver is who is approving something. With a CSRF token they are signed in, and give no password.
type approver struct{ Email, CSRF string }

func approverOf(r *http.Request) approver {
	if caller, signedIn := store.CallerOf(r.Context()); signedIn {
		return approver{caller.Email, site.CSRF(r.Context())}
	}
	return approver{Email: store.Fold(r.PostForm.Get("email"))}
}

// confirm makes sure that the approver is who the form says. hash is of their password, if they gave one.
func (c *console) confirm(w http.ResponseWriter, r *http.Request) (hash string, err error) {
	if approverOf(r).CSRF == "" {
		_, hash, err = c.authenticate(w, r)
	}
	return hash, err
}

func undecided() error {
	return admin.Refuse(protocol.InvalidRequest, "nothing was decided; choose to approve or to refuse")
}

// approval is the state of the approval form.
type approval struct {
	store.Request
	approver
	Chosen []event.Category
}

// Ticked reports whether a category's box is ticked.
func (a approval) Ticked(category event.Category) bool { return slices.Contains(a.Chosen, category) }

func (c *console) showCode(_ http.ResponseWriter, r *http.Request) view {
	code := r.Form.Get("user_code")
	if code == "" {
		return view{page: "code", data: code}
	}
	request, err := c.find(r, code)
	if err != nil {
		return view{page: "code", data: code, err: err}
	}
	return view{page: "approve", data: approval{request, approverOf(r), request.Consent.Categories}}
}

func (c *console) decideCode(w http.ResponseWriter, r *http.Request) view {
	code := r.PostForm.Get("user_code")
	request, err := c.find(r, code)
	if err != nil {
		return view{page: "code", data: code, err: err}
	}
	form := approval{Request: request, approver: approverOf(r)}
	for _, category := range r.PostForm["category"] {
		form.Chosen = append(form.Chosen, event.Category(category))
	}
	switch r.PostForm.Get("action") {
	case "approve":
		var hash string
		if hash, err = c.confirm(w, r); err == nil {
			form.Chosen, err = c.Store.Approve(r.Context(), request, form.Email, hash, form.Chosen)
		}
		if err == nil {
			return view{page: "approved", data: form}
		}
	case "deny":
		if err = c.Store.Deny(r.Context(), request); err == nil {
			return view{page: "denied", data: form}
		}
	default:
		err = undecided()
	}
	return view{page: "approve", data: form, err: err}
}

func (c *console) find(r *http.Request, code string) (request store.Request, err error) {
	limits := []store.Limit{{Name: "codes from " + c.Address(r), Failures: MaxWrongCodes}}
	if known, err := c.Recognize(r); err == nil {
		limits = []store.Limit{{Name: "codes by " + approverOf(known).Email, Failures: MaxWrongCodesByPerson}}
	}
	err = c.Guess(r.Context(), limits, func() (err error) {
		request, err = c.Store.Request(r.Context(), code)
		return err
	})
	return request, err
}
