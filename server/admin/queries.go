package admin

// PeopleQuery selects people.
type PeopleQuery struct {
	Team     string `json:"team,omitempty"`      // with the teams below it
	Name     string `json:"name,omitempty"`      // a part of the address
	WithRole bool   `json:"with_role,omitempty"` // only those who are more than members
}

// KeyQuery selects sign-ins.
type KeyQuery struct {
	Person string `json:"person,omitempty"`
}

// GrantQuery selects grants.
type GrantQuery struct {
	Person string `json:"person,omitempty"`
	All    bool   `json:"all,omitempty"` // also those that are over
}

// SubscriptionQuery selects subscriptions.
type SubscriptionQuery struct {
	Person string `json:"person,omitempty"`
	Team   string `json:"team,omitempty"`
}

// BudgetQuery selects the budgets that apply to a team or a person, or else all.
type BudgetQuery struct {
	Scope  string `json:"scope,omitempty"`
	Shared bool   `json:"shared,omitempty"` // only those that a whole team shares
	Brief  bool   `json:"brief,omitempty"`  // leave out whom each affects, which is slow for a large team
}

// PriceQuery selects one model, or else all.
type PriceQuery struct {
	Model string `json:"model,omitempty"`
}

// RevisionQuery selects one revision of the policy, or else the newest.
type RevisionQuery struct {
	Revision *int64 `json:"revision,omitempty"`
}
