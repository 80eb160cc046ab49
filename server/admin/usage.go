package admin

import "halofy-agent/protocol"

// Unknown stands for a host, model, provider or billing that was not reported.
const Unknown = "unknown"

// Dimensions lists what usage can be split by.
func Dimensions() []string {
	return []string{"person", "team", "host", "model", "provider", "billing", "day", "month"}
}

// UsageQuery selects usage. An empty field selects all.
type UsageQuery struct {
	By       []string `json:"by,omitempty"`
	Person   string   `json:"person,omitempty"`
	Team     string   `json:"team,omitempty"`
	Host     string   `json:"host,omitempty"`
	Model    string   `json:"model,omitempty"`
	Provider string   `json:"provider,omitempty"`
	Billing  string   `json:"billing,omitempty"`
	// Since and Until are dates, or ages such as 7d. Until is exclusive.
	Since string `json:"since,omitempty"`
	Until string `json:"until,omitempty"`
	// Period is the current day, week or month, or a month such as 2027-01.
	Period string `json:"period,omitempty"`
}

// Usage answers a UsageQuery.
type Usage struct {
	Total Spend      `json:"total"`
	Rows  []UsageRow `json:"rows"`
	Next  string     `json:"next,omitempty"` // as in a Page, if one was asked for
	Zone  string     `json:"zone"`
	Since string     `json:"since,omitempty"`
	Until string     `json:"until,omitempty"` // exclusive
}

// Spend is Totals with the other two parts of its estimate.
type Spend struct {
	protocol.Totals
	APIKeyMicros  int64 `json:"api_key_micros"`
	UnknownMicros int64 `json:"unknown_billing_micros"`
}

// UsageRow is the usage of one combination of the dimensions that were asked for.
type UsageRow struct {
	Person   string `json:"person,omitempty"`
	Team     string `json:"team,omitempty"`
	Host     string `json:"host,omitempty"`
	Model    string `json:"model,omitempty"`
	Provider string `json:"provider,omitempty"`
	Billing  string `json:"billing,omitempty"`
	Day      string `json:"day,omitempty"`
	Month    string `json:"month,omitempty"`
	Spend
}

// Field returns where r keeps a dimension, or nil if that is not one.
func (r *UsageRow) Field(dimension string) *string {
	return map[string]*string{
		"person": &r.Person, "team": &r.Team, "host": &r.Host, "model": &r.Model,
		"provider": &r.Provider, "billing": &r.Billing, "day": &r.Day, "month": &r.Month,
	}[dimension]
}

// Subscription is the latest word on how one person pays for one host on one device.
type Subscription struct {
	Person   string `json:"person"`
	Device   string `json:"device"`
	Hostname string `json:"hostname"`
	protocol.Subscription
}
