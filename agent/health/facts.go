// Package health turns facts about a device into findings.
//
// Every finding that there can be is declared in codes.go, with its severity and
// remedy. Doctor and the heartbeat both call Examine, so a person and their
// administrator see the same codes. Facts hold no secret and no content.
package health

import (
	"context"
	"slices"
	"time"

	"halofy-agent/agent/adapters"
	"halofy-agent/agent/budget"
	"halofy-agent/agent/consent"
	"halofy-agent/agent/content"
	"halofy-agent/agent/gateway"
	"halofy-agent/agent/uplink"
	"halofy-agent/hosts"
	"halofy-agent/hosts/all"
	"halofy-agent/protocol"
)

// Facts is all that is known about a device. An error is kept as its text, and
// is empty if there is none.
type Facts struct {
	Managed bool   `json:"managed"`
	State   string `json:"state"`           // the service's folder
	Agent   string `json:"agent,omitempty"` // the running service's version
	// Down is why the service did not answer. The rest is then from the snapshot.
	Down string `json:"down,omitempty"`
	// Barred means that it answers other accounts.
	Barred bool `json:"barred,omitempty"`
	// Disabled means that the OS has been told not to start the service.
	Disabled bool `json:"disabled,omitempty"`
	// DiskError is why a folder of Halofy's cannot be written to.
	DiskError string `json:"disk_error,omitempty"`
	// StateError is why a file of keys cannot be read.
	StateError string `json:"state_error,omitempty"`
	// HookError is why halofy-hook cannot be run.
	HookError string `json:"hook_error,omitempty"`
	Link      Link   `json:"link"`
	// Machine has the state of each host's machine-wide hooks, unless they were uninstalled.
	Machine  map[string]hosts.Setup `json:"machine_hooks,omitempty"`
	Accounts []Account              `json:"accounts"`
	// Unseen has the hosts whose profiles are in a home, for each account that the service has not heard from.
	Unseen map[string][]string `json:"unseen,omitempty"`
}

// Link is the device's standing with its server.
type Link struct {
	Server        string `json:"server,omitempty"`
	ConfigError   string `json:"config_error,omitempty"`
	SnapshotError string `json:"snapshot_error,omitempty"`
	// Exposed is why the settings' secrets could not be kept from accounts.
	Exposed     string         `json:"exposed,omitempty"`
	Retired     bool           `json:"retired,omitempty"`
	Contact     Contact        `json:"contact,omitzero"`
	Skew        *time.Duration `json:"skew,omitempty"` // the server's clock less ours
	Device      string         `json:"device,omitempty"`
	HasToken    bool           `json:"has_token,omitempty"`
	EnrollError string         `json:"enroll_error,omitempty"`
	Revision    int64          `json:"policy"`
	Wanted      int64          `json:"wanted_policy,omitempty"`
	PolicyError string         `json:"policy_error,omitempty"`
	// PolicyLost means that the error is about the stored bundle, and not about the server's.
	PolicyLost bool `json:"policy_lost,omitempty"`
	// Gateway is nil unless policy asks for it.
	Gateway *gateway.Status `json:"gateway,omitempty"`
}

// NoteSkew records what a client has learnt of the server's clock.
func (l *Link) NoteSkew(client *uplink.Client) {
	if skew, known := client.Skew(); known {
		l.Skew = &skew
	}
}

// Contact is the last attempt to reach the server. It is zero if there was none.
type Contact struct {
	Time  time.Time `json:"time"`
	Error string    `json:"error,omitempty"`
	TLS   bool      `json:"tls,omitempty"` // the error is about the certificate
	// Answered means that the server said who it is, and the error is from the heartbeat after that.
	Answered bool `json:"answered,omitempty"`
}

// Account is one OS account.
type Account struct {
	ID        string           `json:"id,omitempty"`
	Name      string           `json:"name"`
	Gone      bool             `json:"gone,omitempty"` // the OS no longer knows it
	LastKey   protocol.Key     `json:"key,omitempty"`  // that of its latest sign-in, which may have ended
	Person    protocol.Person  `json:"person,omitzero"`
	Revoked   bool             `json:"revoked,omitempty"` // its last sign-in was ended by the server
	Consent   consent.Period   `json:"consent,omitzero"`
	Budget    budget.Position  `json:"budget,omitzero"`
	Grants    []protocol.Grant `json:"grants,omitempty"`
	GrantUses map[string]int   `json:"grant_uses,omitempty"`
	System    bool             `json:"system,omitempty"` // root or LocalSystem, under the machine-wide service
	// Off lists the parts of the agent that an administrator has switched off for it.
	Off []string `json:"switched_off,omitempty"`
	// Queue is nil if it could not be looked at.
	Queue           *Queue `json:"queue,omitempty"`
	Spooled         int    `json:"spooled,omitempty"`
	SnapshotError   string `json:"snapshot_error,omitempty"`
	StoreError      string `json:"store_error,omitempty"`
	TranscriptError string `json:"transcript_error,omitempty"`

	// Deliveries has how published content stands for each host. Only the service knows.
	Deliveries []content.Receipt `json:"deliveries,omitempty"`

	Installations []adapters.Installation `json:"installations,omitempty"`
	// Hosts has an entry for each host that was found or heard from.
	Hosts map[string]Host `json:"hosts,omitempty"`
}

// Queue is what waits to be sent for an account.
type Queue struct {
	Events     int       `json:"events"`
	Bytes      int64     `json:"bytes"`
	Oldest     time.Time `json:"oldest,omitzero"`
	OpenError  string    `json:"open_error,omitempty"`
	WriteError string    `json:"write_error,omitempty"`
	SendError  string    `json:"send_error,omitempty"`
}

// Host is what is known of a host in one account, whatever the profile.
type Host struct {
	Activity
	Review protocol.ReviewStatus `json:"review"`
}

// Activity is what a host's hooks have shown.
type Activity struct {
	Version   string    `json:"version,omitempty"`
	LastHook  time.Time `json:"last_hook,omitzero"`
	LastProbe time.Time `json:"last_probe,omitzero"` // a hook from a review or a probe
	LastDrift time.Time `json:"last_drift,omitzero"` // a payload could not be read
	Stray     bool      `json:"stray,omitempty"`     // the last hook came from a profile that is not accepted
}

// Describe fills in Hosts from the account's installations and its hooks.
func (a *Account) Describe(heard map[string]Activity, review func(host, version, mode string) protocol.ReviewStatus) {
	a.Hosts = map[string]Host{}
	for name, activity := range heard {
		a.Hosts[name] = Host{Activity: activity}
	}
	for _, in := range a.Installations {
		if in.Ungoverned {
			continue
		}
		host := a.Hosts[in.Host]
		if in.Version != "" {
			host.Version = in.Version
		}
		a.Hosts[in.Host] = host
	}
	for name, host := range a.Hosts {
		host.Review = review(name, host.Version, "")
		a.Hosts[name] = host
	}
}

// Bystander reports whether a is the system's own account, and has only been heard
// from because it runs Halofy's commands. It should not count as one that has not signed in.
func (a Account) Bystander() bool {
	for _, host := range a.Hosts {
		if !host.LastHook.IsZero() {
			return false
		}
	}
	return a.System && a.LastKey == "" && a.Person.ID == ""
}

// NoteSwitches fills in Off.
func (a *Account) NoteSwitches(off func(part string) bool) {
	parts := []string{
		"gate:host", "gate:consent", "gate:budget", "gate:tool", "collector:transcripts", "collector:subscriptions",
	}
	for _, host := range all.Names() {
		parts = append(parts, "adapter:"+host)
	}
	a.Off = slices.DeleteFunc(parts, func(part string) bool { return !off(part) })
}

// Text returns an error as Facts keep it.
func Text(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

// Contacted records an attempt to reach the server that has just ended.
func Contacted(err error) Contact {
	return Contact{Time: time.Now(), Error: Text(err), TLS: err != nil && uplink.IsTLS(err)}
}

// Patience is how long doctor waits for an answer from the server.
const Patience = 3 * time.Second

// Probe tries the server, briefly.
func Probe(ctx context.Context, client *uplink.Client) Contact {
	ctx, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	_, err := client.Info(ctx)
	return Contacted(err)
}
