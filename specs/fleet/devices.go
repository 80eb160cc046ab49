package fleet

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"time"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/protocol/httpsig"
	"halofy-agent/server/admin"
	"halofy-agent/server/store"
	"halofy-agent/server/vault"
)

// Administrator is the actor of all that an administrator did. No such person is added.
const Administrator = "it@example.com"

// Teams lists the teams that people are in. The first device's person is in the first, and so on.
func Teams() []string {
	return []string{
		"acme/eng/platform", "acme/eng/payments", "acme/eng/mobile", "acme/data", "acme/eng/web", "acme/security",
		"acme/support", "acme/design",
	}
}

// Device is one computer, with one account.
type Device struct {
	Key, AccountKey ed25519.PrivateKey
	Person, Team    string // empty if nobody is signed in
	Heartbeat       protocol.Heartbeat
	Away            time.Duration // for how long it has not been seen

	billing string
}

func (d *Device) account() *protocol.Account { return &d.Heartbeat.Accounts[0] }

// Shares reports whether the device uploads conversations.
func (d *Device) Shares() bool {
	a := d.account()
	return len(a.Consent.Categories) > 0 && !a.Paused && !a.Hosts[0].LastHook.IsZero()
}

func newKey() ed25519.PrivateKey { return ed25519.NewKeyFromSeed(vault.NewKey()) }

// name returns a different one for every number.
func name(n int) string {
	given := strings.Fields("ana ben chloe dev elif farid gwen hugo imani jonas kira leo mei nils omar pia quinn rosa sam")
	family := strings.Fields(
		"novak okafor patel reyes sato tanaka ueda vogel walsh xu young zhou adler brandt costa diaz evans")
	text := given[n%len(given)] + "." + family[n%len(family)]
	if round := n / (len(given) * len(family)); round > 0 {
		text += fmt.Sprint(round + 1)
	}
	return text
}

func (f *Fleet) planDevices(count int) {
	var token admin.Token
	f.plan(81*day, func(ctx context.Context) (err error) {
		token, err = f.db.NewToken(ctx, Administrator, admin.NewToken{})
		return err
	})
	for n := range count {
		d := f.newDevice(n)
		f.Devices = append(f.Devices, d)
		f.plan(80*day-19*day/time.Duration(count)*time.Duration(n), func(ctx context.Context) error {
			_, err := f.db.Enroll(ctx, f.proof(d.Key), protocol.Enroll{Token: token.Secret, Device: d.Heartbeat.Device})
			if err != nil || d.Person == "" {
				return err
			}
			return f.signIn(ctx, d)
		})
		f.plan(d.Away, func(ctx context.Context) error { return f.report(ctx, d) })
	}
}

func (f *Fleet) proof(key ed25519.PrivateKey) httpsig.Proof {
	return httpsig.Proof{Key: protocol.KeyOf(key), Nonce: rand.Text(), Expires: f.clock}
}

// newDevice makes every kind of trouble come round by number, so that even a small fleet has each.
func (f *Fleet) newDevice(n int) *Device {
	user := name(n)
	system := pick(f, [3]string{"mbp", "darwin", "macOS 26.2"}, [3]string{"ws", "linux", "ubuntu 24.04"},
		[3]string{"pc", "windows", "Windows 11"})
	d := &Device{Key: newKey(), AccountKey: newKey(), billing: pick(f, event.ByAPIKey, event.BySubscription)}
	d.Heartbeat = protocol.Heartbeat{
		Device: protocol.Device{
			Hostname: system[0] + "-" + strings.ReplaceAll(user, ".", "-"), OS: system[1], Platform: system[2], Arch: "arm64",
			Agent: protocol.Version, Managed: true,
		},
		Accounts: []protocol.Account{{Name: user, Hosts: f.inventory()}},
	}
	a := d.account()
	if n%10 == 9 {
		d.find("consent.signed_out", protocol.Warning, "Run `halofy-agent login`.")
		return d
	}
	d.Person, d.Team = user+"@example.com", pick(f, Teams()...)
	if n < len(Teams()) {
		d.Team = Teams()[n]
	}
	a.Key, a.Consent.Categories = protocol.KeyOf(d.AccountKey), event.Categories()[:6]
	for _, h := range a.Hosts {
		a.Consent.Hosts = append(a.Consent.Hosts, h.Host)
	}
	switch {
	case n%31 == 10:
		a.Consent.Categories = nil
	case n%37 == 11:
		a.Paused = true
		d.find("consent.paused", protocol.Warning, "Run `halofy-agent resume` when you are ready.")
	case n%23 == 12:
		a.Hosts = a.Hosts[:1]
		a.Hosts[0].Hooks, a.Hosts[0].LastHook = "missing", time.Time{}
		d.find("hooks.missing", protocol.Failed, "Run `halofy-agent doctor --fix`.")
	case n%29 == 13:
		d.Away = 4*day + f.upTo(3*day)
	case n%41 == 14:
		a.Hosts[0].Version, a.Hosts[0].Review = "0.9.2", protocol.Rejected
		d.find("host.rejected", protocol.Failed, "Upgrade it to a reviewed version.")
	case n%7 == 1:
		d.Away = f.upTo(9 * time.Hour)
	}
	if slices.ContainsFunc(a.Hosts[:1], func(h protocol.Inventory) bool { return h.Review == protocol.Unreviewed }) {
		d.find("host.unreviewed", protocol.Warning, "Ask an administrator to review this version.")
	}
	return d
}

func (d *Device) find(code string, status protocol.Status, remedy string) {
	found := protocol.Finding{Code: code, Status: status, Account: d.account().Name, Remedy: remedy}
	if strings.HasPrefix(code, "ho") {
		found.Host = d.account().Hosts[0].Host
	}
	d.Heartbeat.Findings = append(d.Heartbeat.Findings, found)
}

func (f *Fleet) inventory() (found []protocol.Inventory) {
	versions := map[string][]string{
		"claude-code": {"2.1.310", "2.1.308", "2.1.295", "2.1.312"}, "codex": {"0.161.0", "0.160.2", "0.162.0"},
		"cursor": {"3.4.2", "3.3.9"}, "gemini-cli": {"0.52.1", "0.51.0"}, "copilot-cli": {"1.2.4"},
	}
	for range 2 {
		host := pick(f, "claude-code", "codex", "cursor", "gemini-cli", "copilot-cli")
		h := protocol.Inventory{
			Host: host, Version: pick(f, versions[host]...), Review: protocol.Reviewed, Hooks: "configured",
			LastHook: f.end.Add(-f.upTo(day)),
		}
		if h.Version == "2.1.312" || h.Version == "0.162.0" {
			h.Review = protocol.Unreviewed
		}
		if len(found) == 0 || found[0].Host != host {
			found = append(found, h)
		}
	}
	return found
}

func (f *Fleet) signIn(ctx context.Context, d *Device) error {
	_, err := f.db.AddPerson(ctx, Administrator, admin.Membership{Email: d.Person, Teams: []string{d.Team}})
	if err != nil {
		return err
	}
	claim, err := f.db.NewClaim(ctx, Administrator, admin.NewClaim{Email: d.Person, Lifetime: 60})
	if err != nil {
		return err
	}
	a := d.account()
	a.Consent.Disclosure = f.db.Promise().Disclosure
	return failure(f.db.Redeem(ctx, f.proof(d.AccountKey), protocol.Redeem{Claim: claim.Claim, SignIn: protocol.SignIn{
		DeviceKey: protocol.KeyOf(d.Key), Voucher: protocol.Vouch(d.Key, a.Key), Device: d.Heartbeat.Device,
		Account: a.Name, Consent: a.Consent,
	}}))
}

// report sends a device's last heartbeat, with its subscriptions and receipts.
func (f *Fleet) report(ctx context.Context, d *Device) error {
	device, err := f.db.Device(ctx, protocol.KeyOf(d.Key))
	if err == nil {
		d.Heartbeat.Policy, err = f.db.Revision(ctx)
	}
	if err == nil && len(d.account().Consent.Categories) > 0 {
		err = f.reportShared(ctx, d)
	}
	if err != nil {
		return err
	}
	return failure(f.db.Report(ctx, device, &d.Heartbeat))
}

func (f *Fleet) reportShared(ctx context.Context, d *Device) error {
	a := d.account()
	account, err := f.db.Account(ctx, a.Key)
	if err != nil {
		return err
	}
	due, err := f.db.Deliveries(ctx, admin.DeliveryQuery{Person: d.Person}, store.Paging{})
	if err != nil {
		return err
	}
	var plans []protocol.Subscription
	for _, h := range a.Hosts {
		receipt := protocol.Delivery{Host: h.Host, State: protocol.Synced, Version: due.Items[0].Version}
		switch f.random.IntN(25) {
		case 0:
			receipt.State, receipt.Reason = protocol.NeedsAttention, protocol.ReasonConflict
		case 1, 2:
			receipt.State = protocol.RestartRequired
		}
		plan := protocol.Subscription{Host: h.Host, Provider: modelOf(f, h.Host).provider, Kind: d.billing, Time: f.clock}
		if d.billing == event.BySubscription {
			plan.Plan = pick(f, "team", "pro")
		}
		a.Deliveries, plans = append(a.Deliveries, receipt), append(plans, plan)
	}
	return f.db.NoteSubscriptions(ctx, account, plans)
}
