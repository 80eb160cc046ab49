package dashboard

import (
	"cmp"
	"fmt"
	"slices"

	"halofy-agent/server/admin"
)

func fleetActions() map[string]action {
	return map[string]action{
		"enroll":         {"/devices", "POST /tokens", askEnroll, enroll},
		"revoke-device":  {"/devices", "POST /devices/{id}/revoke", askRevokeDevice, revokeDevice},
		"revoke-sign-in": {"/people", "POST /keys/revoke", askRevokeKey, revokeKey},
		"revoke-mine":    {minePath, "POST /me/sign-ins/revoke", askRevokeMine, revokeMine},
	}
}

func askEnroll(*visit) form {
	return form{
		Title: "Enroll devices", Button: "Make a token",
		Text: "An enrollment token lets a device report its health and fetch policy. " +
			"Nothing is collected until its person signs in and consents.",
		Fields: []field{
			{Name: "lifetime", Label: "It works for", Value: "2592000", Options: [][2]string{
				{"86400", "1 day"}, {"604800", "7 days"}, {"2592000", "30 days"}, {"31536000", "1 year"},
			}},
			{Name: "limit", Label: "Most devices", Hint: "Leave it empty for no limit.", Optional: true},
		},
	}
}

func enroll(v *visit) outcome {
	token := post[admin.Token](v, "/tokens", admin.NewToken{Lifetime: v.integer("lifetime"), MaxUses: v.integer("limit")})
	return outcome{
		Notice: "Your enrollment token", Secret: fmt.Sprintf("server: %s\nenroll_token: %s", v.d.URL, token.Secret),
		Text: "Put these lines in `/etc/halofy/agent.yaml` and install the package, or run `halofyctl deploy` " +
			"for files that your device management takes.",
	}
}

func askRevokeDevice(v *visit) form {
	d := get[admin.Device](v, "/devices/{id}", v.Param("id"))
	return form{
		Title: "Revoke " + d.Hostname + "?", Button: "Revoke device", Danger: true, Back: at("/devices", d.ID),
		Text:  "The server will refuse this device and every sign-in on it, for good. What it has sent is kept.",
		Facts: [][2]string{{"Device", d.ID}, {"System", cmp.Or(d.Platform, d.OS)}, {"Enrolled", v.d.moment(d.Enrolled)}},
	}
}

func revokeDevice(v *visit) outcome {
	revoked := post[admin.Revoked](v, "/devices/{id}/revoke", v.Param("id"))
	return outcome{Notice: "Revoked the device, with " + count(revoked.Keys, "sign-in") + "."}
}

func askRevokeKey(v *visit) form {
	keys := first[admin.Key](v, "/keys", admin.KeyQuery{Person: v.value("person")}, admin.MaxPage).Items
	i := slices.IndexFunc(keys, func(k admin.Key) bool { return k.ID == v.Param("id") })
	if i < 0 {
		v.refuse("this person has no such sign-in; go back and reload the page")
		return form{}
	}
	return form{
		Title: "Revoke this sign-in?", Button: "Revoke sign-in", Danger: true, Back: at("/people", keys[i].Person),
		Text:  "The account stops sharing until its person signs in again. Rules still apply on the device.",
		Facts: [][2]string{{"Person", keys[i].Person}, {"Device", keys[i].Hostname}, {"Account", keys[i].Account}},
	}
}

func revokeKey(v *visit) outcome {
	post[admin.Revoked](v, "/keys/revoke", admin.Revocation{Key: v.Param("id")})
	return outcome{Notice: "Revoked the sign-in."}
}
