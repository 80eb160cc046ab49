package plugin

import (
	_ "embed"
	"slices"

	"halofy-agent/hosts"
	"halofy-agent/hosts/dialect"
	"halofy-agent/protocol/event"
)

//go:embed gateway.js
var gateway string

// Pinned returns a body that can call relayGateway, which sends the host's model
// requests through the gateway whenever the service has one.
func Pinned(body string) string { return gateway + "\n" + body }

// ReadPin fills in the pin that such a body reports. The gateway then meters every
// response by the provider's id, which the host's own figures may lack, so those go.
func ReadPin(h *hosts.Hook, p dialect.Payload) {
	if h.Pin.Address = p.Label("gateway"); h.Pin.Address != "" {
		h.Records = slices.DeleteFunc(h.Records, func(r hosts.Record) bool {
			return r.Event.Type == event.Usage || r.Event.Missing != nil && r.Event.Missing.Of == event.Usage
		})
	}
}
