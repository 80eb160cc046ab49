// Package content takes what an organization publishes to the files that hosts load.
//
// It has two sides, and neither does the other's work:
//
//   - The service hears of a new version in the heartbeat, fetches it with the account's
//     key, verifies it and keeps it in its own folder (stock.go). It never opens a home.
//   - The companion asks for an Order, makes the account's files match it through the one
//     ledger (home.go), and answers with a Report. It never sees a key or the network.
//
// An Order is the whole truth: what is in the ledger and not in the Order goes. So a
// withdrawal, a change of team, a revocation and a logout are all just the next Order.
//
// State is what the service remembers of both. The receipts (receipt.go) and the
// facts for the skill guard (guard.go) are worked out from it, and are never stored apart.
package content

import (
	"encoding/json"

	"halofy-agent/protocol"
)

// Order is all that an account's files should hold.
type Order struct {
	// Profiles has the settings folders of each host that takes delivery.
	Profiles map[string][]string `json:"profiles,omitempty"`
	// Instructions is the digest of their text, or empty if there are none.
	Instructions string `json:"instructions,omitempty"`
	// Skills has the digest of each skill's files, by name. Knowledge is among them.
	Skills map[string]string `json:"skills,omitempty"`
}

// ID tells one order from another. That of an order for no host is empty.
func (o Order) ID() string {
	if len(o.Profiles) == 0 {
		return ""
	}
	text, _ := json.Marshal(o) // strings only
	return protocol.Digest(string(text))[:32]
}

// Consignment is an Order with the text of its instructions. A skill's files are asked for when they are needed.
type Consignment struct {
	Order
	Text string `json:"text,omitempty"`
	// Former has the profiles that earlier orders named, and that may not have been cleared yet.
	Former map[string][]string `json:"former,omitempty"`
}

// Report is the companion's word on an Order.
type Report struct {
	Order string `json:"order,omitempty"` // its ID
	// Hosts has an outcome for each host that was delivered to, or from which something could not be removed.
	Hosts map[string]Outcome `json:"hosts,omitempty"`
	// Skills has, by name, the digest of what is in each folder that we have put that skill in.
	Skills map[string]map[string]string `json:"skills,omitempty"`
}

// Outcome is how one host fared. With no Reason, all is in place.
type Outcome struct {
	Reason string `json:"reason,omitempty"` // as in protocol.Delivery
	// Cause and Remedy name paths, and so stay on the device.
	Cause  string `json:"cause,omitempty"`
	Remedy string `json:"remedy,omitempty"`
	// Changed means that this pass changed a file which the host loads.
	Changed bool `json:"changed,omitempty"`
}
