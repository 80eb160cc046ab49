package console

import (
	"net/http"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
	"halofy-agent/server/password"
	"halofy-agent/server/store"
)

// passwordPath is where a person changes their own password. "My data" links to it.
const passwordPath = "/me/password"

// changeForm is the state of that page.
type changeForm struct {
	approver
	MinLength int
	SignOut   bool
	Ended     admin.Ended
}

func (c *console) showChange(_ http.ResponseWriter, r *http.Request) view {
	if c.Provider != nil {
		return view{page: "stopped", err: noPasswords()}
	}
	return view{page: "change", data: &changeForm{approver: approverOf(r), MinLength: password.MinLength, SignOut: true}}
}

func (c *console) changePassword(w http.ResponseWriter, r *http.Request) view {
	v := c.showChange(w, r)
	if form, shown := v.data.(*changeForm); shown {
		form.SignOut = r.PostForm.Has("devices")
		if v.err = c.change(w, r, form); v.err == nil {
			v.page = "changed"
		}
	}
	return v
}

func (c *console) change(w http.ResponseWriter, r *http.Request, form *changeForm) (err error) {
	ctx, current := r.Context(), r.PostForm.Get("current")
	change := store.PasswordChange{SignOutDevices: form.SignOut}
	if change.Old, err = c.Store.PasswordHash(ctx, form.Email); err != nil {
		return err
	}
	// Only someone who is signed in can use this allowance up, so a stranger's guesses cannot prevent a change.
	limit := store.Limit{Name: "current passwords of " + form.Email, Failures: MaxWrongPasswords}
	if err := c.Guess(ctx, []store.Limit{limit}, func() error {
		if right, err := c.hasher.Matches(ctx, current, change.Old); right || err != nil {
			return err
		}
		return admin.Refuse(admin.Forbidden, "that is not your current password; type it again")
	}); err != nil {
		return err
	}
	if r.PostForm.Get("password") == current {
		return admin.Refuse(protocol.InvalidRequest, "that is the password that you have; choose a new one")
	}
	if change.New, err = c.hashChosen(r); err != nil {
		return err
	}
	var secret string
	if secret, form.Ended, err = c.Store.ChangePassword(ctx, change); err != nil {
		return err
	}
	c.SetSession(w, secret)
	c.SetCookie(w, knownCookie, mark(change.New), knownLifetime)
	return nil
}
