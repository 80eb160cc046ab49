package dashboard

import (
	"slices"
	"strings"

	"halofy-agent/server/console"
)

// section is one entry of the navigation.
type section struct {
	Group, Name, Path string
	Icon              string // an SVG path, in a square of 24
	route             string // without which it is of no use
}

func sections() []section {
	return []section{
		{"", "Overview", console.FrontPath, "M4 4h6v9H4zM14 4h6v5h-6zM14 13h6v7h-6zM4 17h6v3H4z", "GET /overview"},
		{"Fleet", "Devices", "/devices", "M5 5h14v10H5zM2 19h20", "GET /devices"},
		{
			"Fleet", "People", "/people", "M9 4a3.5 3.5 0 1 0 .01 0M2 20c0-8 14-8 14 0M16 4.5a3.3 3.3 0 0 1 0 6M19 15q3 1.5 3 5",
			"GET /people",
		},
		{"Fleet", "Conversations", "/conversations", "M4 5h16v11H10l-5 4v-4H4zM8 9h8M8 12h5", "GET /conversations"},
		{"Spend", "Usage", "/usage", "M4 4v16h16M9 16v-5M14 16V7M19 16v-3", "GET /spending"},
		{"Spend", "Budgets", "/budgets", "M5 19a9 9 0 1 1 14 0M12 14l4-5", "GET /budgets"},
		{"Spend", "Subscriptions", "/subscriptions", "M3 6h18v12H3zM3 10h18M7 14h3", "GET /subscriptions"},
		{"Govern", "Decisions", "/decisions", "M12 3a9 9 0 1 0 .01 0M6 6l12 12", "GET /decisions"},
		{"Govern", "Grants", "/grants", "M8 12a4 4 0 1 0 .01 0M11 13l9-9M17 7l3 3", "GET /grants"},
		{"Govern", "Policy", "/policy", "M12 3l8 3v6q0 6-8 9q-8-3-8-9V6zM9 12l2 2l4-4", "GET /policy"},
		{"Govern", "Content", "/content", "M6 3h8l5 5v13H6zM14 3v5h5M9 13h7M9 17h5", "GET /content"},
		{"Govern", "Audit log", "/audit", "M9 6h11M9 12h11M9 18h11M4 6h1M4 12h1M4 18h1", "GET /audit/recent"},
		{"You", "My data", minePath, "M12 4a4 4 0 1 0 .01 0M5 21c0-8 14-8 14 0", "GET /me"},
	}
}

// Sections returns those that the person may use.
func (v *visit) Sections() []section {
	return slices.DeleteFunc(sections(), func(s section) bool { return !v.Allows(s.route) })
}

// Section returns the one that this page is in. It is empty for a page that the person may not use.
func (v *visit) Section() section {
	path := v.Path()
	if name, acts := strings.CutPrefix(path, actionPath); acts {
		path = v.d.actions[name].section
	}
	for _, s := range v.Sections() {
		if strings.HasPrefix(path+"/", s.Path+"/") {
			return s
		}
	}
	return section{}
}
