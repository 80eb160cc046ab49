package console

import (
	"net/http"
	"slices"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/server/admin"
	"halofy-agent/server/store"
)

// The most wrong guesses in a store.GuessWindow. An address may be a whole
// office, so its limits are high, and the tight one is for a person at an address.
const (
	MaxWrongCodes             = 500 // from one address
	MaxWrongPasswords         = 10  // for one person, from one address
	MaxWrongPasswordsByPerson = 50
	MaxWrongPasswordsBySource = 500
)

// approval is the state of the approval form.
type approval struct {
	store.Request
	Email  string
	Chosen []event.Category
}

// Ticked reports whether a category's box is ticked.
func (a approval) Ticked(category event.Category) bool { return slices.Contains(a.Chosen, category) }

func (c *console) showRequest(r *http.Request) view {
	code := r.Form.Get("user_code")
	if code == "" {
		return view{"code", code, nil}
	}
	request, err := c.find(r, code)
	if err != nil {
		return view{"code", code, err}
	}
	return view{"approve", approval{Request: request, Chosen: request.Consent.Categories}, nil}
}

func (c *console) decide(r *http.Request) view {
	code := r.PostForm.Get("user_code")
	request, err := c.find(r, code)
	if err != nil {
		return view{"code", code, err}
	}
	form := approval{Request: request, Email: store.Fold(r.PostForm.Get("email"))}
	for _, category := range r.PostForm["category"] {
		form.Chosen = append(form.Chosen, event.Category(category))
	}
	switch r.PostForm.Get("action") {
	case "approve":
		if err = c.authenticate(r, form.Email, r.PostForm.Get("password")); err == nil {
			form.Chosen, err = c.Store.Approve(r.Context(), request, form.Email, form.Chosen)
		}
		if err == nil {
			return view{"approved", form, nil}
		}
	case "deny":
		if err = c.Store.Deny(r.Context(), request); err == nil {
			return view{"denied", form, nil}
		}
	default:
		err = admin.Refuse(protocol.InvalidRequest, "nothing was decided; choose to approve or to refuse")
	}
	return view{"approve", form, err}
}

func (c *console) find(r *http.Request, code string) (request store.Request, err error) {
	limits := []store.Limit{{Name: "codes from " + c.Address(r), Failures: MaxWrongCodes}}
	err = c.Store.Guess(r.Context(), limits, func() (err error) {
		request, err = c.Store.Request(r.Context(), code)
		return err
	})
	return request, err
}

// authenticate answers alike for a wrong password and an unknown person.
func (c *console) authenticate(r *http.Request, email, password string) error {
	from := "passwords from " + c.Address(r)
	limits := []store.Limit{
		{Name: from, Failures: MaxWrongPasswordsBySource},
		{Name: from + " for " + email, Failures: MaxWrongPasswords},
		{Name: "passwords for " + email, Failures: MaxWrongPasswordsByPerson},
	}
	return c.Store.Guess(r.Context(), limits, func() error {
		hash, err := c.Store.PasswordHash(r.Context(), email)
		if err != nil {
			return err
		}
		if right, err := c.hasher.Matches(r.Context(), password, hash); right || err != nil {
			return err
		}
		return admin.Refuse(admin.Unauthorized,
			"the email or password is wrong; if you have no password, ask an administrator for an invitation")
	})
}
