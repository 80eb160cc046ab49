package dashboard

import (
	"encoding/json"
	"net/http"
	"slices"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/server/admin"
	"halofy-agent/server/store"
)

// minePath is where each person finds their own data. The API has it at the same path.
const minePath = "/me"

func mine(v *visit) data {
	activity := get[protocol.Activity](v, "/me/activity", nil)
	var byType []protocol.Held
	for _, kind := range event.Types() {
		sum := protocol.Held{Type: kind}
		for _, held := range activity.Holdings.Events {
			if held.Type == kind {
				sum.Add(held)
			}
		}
		if sum.Count > 0 {
			byType = append(byType, sum)
		}
	}
	return data{
		"Activity": activity, "Held": byType, "Views": activity.Views[:min(len(activity.Views), glance)],
		"Usage":         get[admin.Usage](v, "/me/usage", nil),
		"Budgets":       meters(first[admin.Budget](v, "/me/budgets", nil, pageSize).Items),
		"Conversations": first[admin.Conversation](v, "/me/conversations", nil, glance),
	}
}

func views(v *visit) data {
	return data{"Views": list[protocol.View](v, "/me/views", nil, pageSize)}
}

func askRevokeMine(v *visit) form {
	all := get[protocol.Activity](v, "/me/activity", nil).SignIns
	i := slices.IndexFunc(all, func(in protocol.SignedIn) bool {
		return in.Device == v.Param("device") && in.Account == v.Param("account")
	})
	if i < 0 {
		v.refuse("you are not signed in there; go back and reload the page")
		return form{}
	}
	text := "That account can no longer share as you, or read your memories."
	if v.UsesPasswords() {
		text += " If it is not yours, somebody may know your password, so change that too."
	}
	return form{
		Title: "Revoke this sign-in?", Button: "Revoke sign-in", Danger: true, Text: text,
		Facts: [][2]string{{"Device", all[i].Hostname}, {"Account", all[i].Account}, {"Since", v.d.moment(all[i].Since)}},
	}
}

func revokeMine(v *visit) outcome {
	post[admin.Revoked](v, "/me/sign-ins/revoke", admin.OwnSignIn{Device: v.Param("device"), Account: v.Param("account")})
	return outcome{Notice: "Revoked the sign-in."}
}

// export sends a person's events as JSON Lines, a page at a time.
func export(v *visit) {
	page := first[admin.Record](v, "/me/events", nil, admin.MaxPage)
	if v.err != nil {
		v.show("problem", nil)
		return
	}
	v.w.Header().Set("Content-Type", "application/jsonl")
	v.w.Header().Set("Content-Disposition", `attachment; filename="my-events.jsonl"`)
	encoder := json.NewEncoder(v.w)
	encoder.SetEscapeHTML(false)
	for ; v.err == nil; page = listFrom[admin.Record](v, "/me/events", nil, store.Paging{After: page.Next}) {
		for _, record := range page.Items {
			_ = encoder.Encode(record) // if the browser has gone, the next page fails
		}
		if page.Next == "" {
			return
		}
	}
	if v.r.Context().Err() == nil {
		v.d.Log.Error("a download failed", "route", v.r.Pattern, "error", v.err)
	}
	panic(http.ErrAbortHandler) // so that the browser does not take a part for the whole
}
