package admin

import (
	"slices"
	"strings"

	"halofy-agent/protocol"
)

// Permission is what a route asks of its caller.
type Permission string

// The permissions.
const (
	Self      Permission = "self"      // anyone who is signed in, about their own data
	View      Permission = "view"      // see all but the content of conversations
	Manage    Permission = "manage"    // change people, devices, budgets, policy and content
	Govern    Permission = "govern"    // erase, set retention, send data elsewhere, change keys
	Content   Permission = "content"   // read the content of other people's conversations
	Provision Permission = "provision" // add and deactivate people by SCIM
)

// Role is a set of permissions. None includes Content.
type Role string

// The roles.
const (
	Owner       Role = "owner"
	Admin       Role = "admin"
	Auditor     Role = "auditor"
	Member      Role = "member"
	Provisioner Role = "provisioner" // only a token has it
)

// Permissions returns what a role permits besides Self.
func (r Role) Permissions() []Permission {
	switch r {
	case Owner:
		return []Permission{View, Manage, Govern, Provision}
	case Admin:
		return []Permission{View, Manage}
	case Auditor:
		return []Permission{View}
	case Provisioner:
		return []Permission{Provision}
	}
	return nil
}

// Right is a role in one team and the teams below it.
type Right struct {
	Role    Role   `json:"role"`
	Team    string `json:"team,omitempty"` // empty for the whole organization
	Content bool   `json:"content,omitempty"`
}

// Permissions returns what the right permits besides Self.
func (r Right) Permissions() []Permission {
	if r.Content {
		return append(r.Role.Permissions(), Content)
	}
	return r.Role.Permissions()
}

func (r Right) String() string {
	text := string(r.Role)
	if r.Team != "" {
		text += " of " + r.Team
	}
	if r.Content {
		text += " with content"
	}
	return text
}

// Rights is all that a person or a token may do. A member has none.
type Rights []Right

// Teams returns the teams in and below which a permission holds. The empty path is above them all.
func (rights Rights) Teams(p Permission) (teams []string) {
	for _, r := range rights {
		if slices.Contains(r.Permissions(), p) {
			teams = append(teams, r.Team)
		}
	}
	return teams
}

// Allow reports whether a permission holds in a team, or, given the empty path, everywhere.
func (rights Rights) Allow(p Permission, team string) bool {
	return slices.ContainsFunc(rights.Teams(p), func(top string) bool {
		return top == "" || protocol.Inherits(team, top)
	})
}

// Cover reports whether these rights permit all that others do.
func (rights Rights) Cover(others ...Right) bool {
	return !slices.ContainsFunc(others, func(r Right) bool {
		return slices.ContainsFunc(r.Permissions(), func(p Permission) bool { return !rights.Allow(p, r.Team) })
	})
}

func (rights Rights) String() string {
	if len(rights) == 0 {
		return string(Member)
	}
	texts := make([]string, len(rights))
	for i, r := range rights {
		texts[i] = r.String()
	}
	return strings.Join(texts, ", ")
}
