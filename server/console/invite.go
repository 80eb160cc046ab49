package console

import (
	"net/http"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
	"halofy-agent/server/password"
)

// invitation is the state of the form that sets a password.
type invitation struct {
	Email     string
	MinLength int
	URL       string
}

// showInvite spends nothing, since mail scanners open links too.
func (c *console) showInvite(_ http.ResponseWriter, r *http.Request) view {
	if c.Provider != nil {
		return view{page: "stopped", err: noPasswords()}
	}
	email, err := c.Store.Invitee(r.Context(), r.PathValue("secret"))
	if err != nil {
		return view{page: "stopped", err: err}
	}
	return view{page: "invite", data: invitation{email, password.MinLength, c.URL}}
}

func (c *console) acceptInvite(w http.ResponseWriter, r *http.Request) view {
	v := c.showInvite(w, r)
	if v.err == nil {
		v.err = c.save(r)
	}
	if v.err == nil {
		v.page = "welcome"
	}
	return v
}

func (c *console) save(r *http.Request) error {
	hash, err := c.hashChosen(r)
	if err != nil {
		return err
	}
	return c.Store.SetPassword(r.Context(), r.PathValue("secret"), hash)
}

// hashChosen checks the new password in a form, and hashes it.
func (c *console) hashChosen(r *http.Request) (string, error) {
	chosen := r.PostForm.Get("password")
	if !password.Acceptable(chosen) {
		return "", admin.Refuse(protocol.InvalidRequest, "that password is too short or too long; use %d to %d characters",
			password.MinLength, password.MaxLength)
	}
	if chosen != r.PostForm.Get("confirm") {
		return "", admin.Refuse(protocol.InvalidRequest, "the two passwords differ; type them again")
	}
	return c.hasher.Hash(r.Context(), chosen)
}
