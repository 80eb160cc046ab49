package protocol

import (
	"fmt"
	"time"

	"github.com/dustin/go-humanize"
)

// Totals adds up model responses. The four token counts are disjoint.
type Totals struct {
	Input      int64 `json:"input"`
	CacheRead  int64 `json:"cache_read"`
	CacheWrite int64 `json:"cache_write"`
	Output     int64 `json:"output"`
	Responses  int64 `json:"responses"`
	// Micros is what the priced responses cost at API prices, in millionths of a
	// dollar. It is an estimate, not an invoice.
	Micros int64 `json:"estimated_micros"`
	// SubscriptionMicros is the part of Micros that a subscription paid for instead.
	SubscriptionMicros int64 `json:"subscription_micros"`
	// Unpriced counts the responses that have tokens here, but no price.
	Unpriced int64 `json:"unpriced_responses"`
	// Gaps counts the times that usage is known to be missing altogether.
	Gaps int64 `json:"gaps"`
}

// Dollars shows micro-dollars to the nearest cent, but never something as nothing.
func Dollars(micros int64) string {
	if micros > 0 && micros < 10_000 {
		return "<$0.01"
	}
	cents := (micros + 5_000) / 10_000
	return fmt.Sprintf("$%s.%02d", humanize.Comma(cents/100), cents%100)
}

// UsageQuery asks for the caller's own usage, on all their devices.
type UsageQuery struct {
	Per string `json:"per"` // the current day, week or month
}

// UsageReport answers a UsageQuery.
type UsageReport struct {
	Since  time.Time  `json:"since"` // with the offset of the organization's time zone
	Rows   []UsageRow `json:"rows"`
	Total  Totals     `json:"total"`
	Limits []Balance  `json:"limits"`
}

// UsageRow is the usage of one model in one host.
type UsageRow struct {
	Host  string `json:"host"`
	Model string `json:"model"`
	Totals
}

// Subscription says how one host of an account is paid for. Nothing else of a
// provider's account leaves the device.
type Subscription struct {
	Host     string `json:"host"`
	Provider string `json:"provider"`
	// Kind is event.BySubscription, event.ByAPIKey or Unavailable.
	Kind string    `json:"kind"`
	Plan string    `json:"plan,omitempty"` // a normalized name, or "unknown"; only for a subscription
	Time time.Time `json:"time"`
}

// Unavailable is the Kind of a Subscription that could not be determined.
const Unavailable = "unavailable"
