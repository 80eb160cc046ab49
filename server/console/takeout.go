package console

import (
	"net/http"

	"halofy-agent/server/store"
)

// takeoutForm is the state of the page on which a person approves the export of their data.
type takeoutForm struct {
	store.Takeout
	approver
	Approved bool
}

func (c *console) showTakeout(_ http.ResponseWriter, r *http.Request) view {
	takeout, err := c.Store.PendingTakeout(r.Context(), r.PathValue("secret"))
	if err != nil {
		return view{page: "stopped", err: err}
	}
	return view{page: "takeout", data: &takeoutForm{Takeout: takeout, approver: approverOf(r)}}
}

func (c *console) decideTakeout(w http.ResponseWriter, r *http.Request) view {
	v := c.showTakeout(w, r)
	form, pending := v.data.(*takeoutForm)
	if !pending {
		return v
	}
	switch secret := r.PathValue("secret"); r.PostForm.Get("action") {
	case "approve":
		if _, v.err = c.confirm(w, r); v.err == nil {
			v.err = c.Store.ApproveTakeout(r.Context(), secret, form.Email)
		}
		form.Approved = true
	case "deny":
		v.err = c.Store.DenyTakeout(r.Context(), secret)
	default:
		v.err = undecided()
	}
	if v.err == nil {
		v.page = "takenout"
	}
	return v
}
