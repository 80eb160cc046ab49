package console

import (
	"net/http"
	"strings"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
	"halofy-agent/server/store"
)

// terminalForm is the state of the page on which a person lets halofyctl act as them.
type terminalForm struct {
	approver
	Rights admin.Rights
	Hours  float64
}

func (c *console) showTerminal(_ http.ResponseWriter, r *http.Request) view {
	caller, _ := store.CallerOf(r.Context())
	return view{page: "terminal", data: terminalForm{approverOf(r), caller.Rights, store.LoginLifetime.Hours()}}
}

func (c *console) admitTerminal(w http.ResponseWriter, r *http.Request) view {
	v, challenge := c.showTerminal(w, r), r.URL.Query().Get("challenge")
	plain := strings.NewReplacer("-", "", " ", "").Replace
	if !strings.EqualFold(plain(r.PostForm.Get("code")), plain(admin.LoginCode(challenge))) {
		v.err = admin.Refuse(protocol.InvalidGrant, "that is not the code of this link; check it in your terminal")
	} else if v.err = c.Store.LogInTerminal(r.Context(), challenge); v.err == nil {
		v.page = "admitted"
	}
	return v
}
