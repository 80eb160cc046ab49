package dashboard

import (
	"fmt"
	"strings"

	"halofy-agent/server/admin"
)

func peopleActions() map[string]action {
	return map[string]action{
		"add-person": {"/people", "POST /people", askAddPerson, addPerson},
		"move":       {"/people", "POST /people/move", aboutPerson(askMove), move},
		"role":       {"/people", "POST /people/role", aboutPerson(askRole), assign},
		"invite":     {"/people", "POST /people/invite", aboutPerson(askInvite), invite},
		"offboard":   {"/people", "POST /people/offboard", aboutPerson(askOffboard), offboard},
		"reinstate":  {"/people", "POST /people/reinstate", aboutPerson(askReinstate), reinstate},
	}
}

// aboutPerson completes the form of an action on the person whom the address names.
func aboutPerson(ask func(admin.Person) form) func(*visit) form {
	return func(v *visit) form {
		p := get[admin.Person](v, "/people/{email}", v.Param("person"))
		f := ask(p)
		f.Back = at("/people", p.Email)
		f.Facts = [][2]string{{"Person", p.Email}, {"Teams", strings.Join(p.Teams, ", ")}, {"Role", p.Rights.String()}}
		return f
	}
}

func teamsField(teams []string) field {
	return field{
		Name: "teams", Label: "Teams", Value: strings.Join(teams, ", "), Teams: true,
		Hint: "Paths such as acme/eng, with commas between. The first is their default. A new team is made on first use.",
	}
}

func askAddPerson(*visit) form {
	return form{
		Title: "Add a person", Button: "Add person",
		Text:   "With single sign-on, people are also added when they first sign in.",
		Fields: []field{{Name: "email", Label: "Email"}, teamsField(nil)},
	}
}

func addPerson(v *visit) outcome {
	p := post[admin.Invited](v, "/people", admin.Membership{Email: v.value("email"), Teams: v.several("teams")})
	if p.Invitation == "" {
		return outcome{Notice: p.Email + " is in " + strings.Join(p.Teams, ", ") + "."}
	}
	return invitation(v, p)
}

func invitation(v *visit, p admin.Invited) outcome {
	return outcome{
		Notice: "Send this link to " + p.Email, Secret: p.Invitation,
		Text: "It lets them set a password, once, until " + v.d.moment(p.Expires) + ".",
	}
}

func askInvite(admin.Person) form {
	return form{
		Title: "Make a password link", Button: "Make the link", Text: "Whoever opens it sets this person's password.",
	}
}

func invite(v *visit) outcome {
	return invitation(v, post[admin.Invited](v, "/people/invite", admin.Membership{Email: v.Param("person")}))
}

func askMove(p admin.Person) form {
	return form{
		Title: "Change teams", Button: "Save teams", Fields: []field{teamsField(p.Teams)},
		Text: "Budgets, rules and content follow at once. What was shared earlier stays with the team it was shared in.",
	}
}

func move(v *visit) outcome {
	p := post[admin.Person](v, "/people/move", admin.Membership{Email: v.Param("person"), Teams: v.several("teams")})
	return outcome{Notice: p.Email + " is in " + strings.Join(p.Teams, ", ") + "."}
}

func askRole(p admin.Person) form {
	held := admin.Right{Role: admin.Member}
	if len(p.Rights) > 0 {
		held = p.Rights[0]
	}
	return form{
		Title: "Change a role", Button: "Save role",
		Text: "This takes the place of the role that they have in the same team. You can give only what you hold.",
		Fields: []field{
			{Name: "role", Label: "Role", Value: string(held.Role), Options: [][2]string{
				{"member", "Member: sees only their own data"},
				{"auditor", "Auditor: sees, and changes nothing"},
				{"admin", "Admin: manages people, devices, budgets and policy"},
				{"owner", "Owner: also erases and exports"},
			}},
			{
				Name: "team", Label: "In the team", Value: held.Team, Teams: true, Optional: true,
				Hint: "With the teams below it. Leave it empty for the whole organization.",
			},
			{
				Name: "content", Label: "May read the content of conversations", Check: true, Value: ticked(held.Content),
				Hint: "Each read is audited, and shown to the person concerned.",
			},
		},
	}
}

func ticked(on bool) string { return map[bool]string{true: "on"}[on] }

func assign(v *visit) outcome {
	p := post[admin.Person](v, "/people/role", admin.Assignment{
		Email: v.Param("person"),
		Right: admin.Right{Role: admin.Role(v.value("role")), Team: v.value("team"), Content: v.checked("content")},
	})
	return outcome{Notice: fmt.Sprintf("%s is now: %s.", p.Email, p.Rights)}
}

func askOffboard(p admin.Person) form {
	return form{
		Title: "Offboard " + p.Email + "?", Button: "Offboard", Danger: true,
		Text: "All their sign-ins, sessions and API tokens are revoked, and they cannot sign in again. " +
			"Their data is kept; `halofyctl people erase` deletes it.",
	}
}

func offboard(v *visit) outcome {
	done := post[admin.Offboarded](v, "/people/offboard", admin.Someone{Email: v.Param("person")})
	return outcome{Notice: fmt.Sprintf("Offboarded %s, and revoked %s, %s and %s.", done.Email,
		count(done.Keys, "sign-in"), count(done.Sessions, "session"), count(done.Tokens, "API token"))}
}

func askReinstate(p admin.Person) form {
	return form{
		Title: "Reinstate " + p.Email + "?", Button: "Reinstate", Text: "They can sign in again. What was revoked stays so.",
	}
}

func reinstate(v *visit) outcome {
	p := post[admin.Person](v, "/people/reinstate", admin.Someone{Email: v.Param("person")})
	return outcome{Notice: p.Email + " can sign in again."}
}
