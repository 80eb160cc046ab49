package health

import (
	"maps"
	"slices"
	"time"

	"halofy-agent/hosts"
	"halofy-agent/protocol"
)

// Heartbeat returns what the server is told of f. It gets codes and their
// general remedies, because the other texts name paths in people's homes.
func Heartbeat(f Facts) protocol.Heartbeat {
	// If this arrives at all, the server is reachable and has accepted the device.
	f.Link.Contact, f.Link.EnrollError = Contact{Time: time.Now()}, ""
	beat := protocol.Heartbeat{Policy: f.Link.Revision}
	for _, finding := range Examine(f) {
		if finding.Status != protocol.OK {
			finding.Message, finding.Remedy = "", declared(Codes(), finding.Code).Remedy
			beat.Findings = append(beat.Findings, finding)
		}
	}
	for _, a := range slices.DeleteFunc(slices.Clone(f.Accounts), Account.Bystander) {
		account := protocol.Account{
			Name: a.Name, Key: a.LastKey, SignedOut: a.LastKey != "" && a.Person.ID == "",
			Consent: a.Consent.Consent, Paused: a.Consent.Paused, GrantUses: a.GrantUses, Deliveries: a.Receipts(),
		}
		if a.Queue != nil {
			account.Queued = a.Queue.Events
		}
		for _, name := range slices.Sorted(maps.Keys(a.Hosts)) {
			account.Hosts = append(account.Hosts, a.Inventory(name))
		}
		beat.Accounts = append(beat.Accounts, account)
	}
	return beat
}

// Inventory sums up one of the account's hosts.
func (a Account) Inventory(name string) protocol.Inventory {
	host := a.Hosts[name]
	found := protocol.Inventory{
		Host: name, Version: host.Version, Review: host.Review, LastHook: host.LastHook, Hooks: string(hosts.Unknown),
	}
	for _, in := range slices.Backward(a.Installations) { // the current profile is first, and has the last word
		if in.Host == name {
			found.Hooks, found.Running = string(in.Hooks.State), in.Running
		}
	}
	return found
}
