package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"halofy-agent/agent/adapters"
	"halofy-agent/agent/config"
	"halofy-agent/agent/control"
	"halofy-agent/agent/gate"
	"halofy-agent/agent/gateway"
	"halofy-agent/agent/health"
	"halofy-agent/agent/identity"
	"halofy-agent/agent/snapshot"
	"halofy-agent/agent/state"
	"halofy-agent/agent/uplink"
	"halofy-agent/hosts"
	"halofy-agent/hosts/all"
)

// gather returns the facts about this device, with this account first. They come
// from the service or, if that is down, from its snapshot. probe also tries the server.
func (a *app) gather(ctx context.Context, probe bool) health.Facts {
	asking, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	_ = a.companion.ReportHold(asking)
	found, _ := a.companion.Survey(asking)
	facts, err := control.Report.Call(asking, a.service, probe)
	if err != nil {
		facts = a.gatherOffline(ctx, found, probe)
		facts.Down, facts.Barred = err.Error(), errors.Is(err, control.ErrBarred)
	}
	// The rest only the account itself can find out.
	facts.HookError = cmp.Or(health.Text(health.CheckHookAt(a.place)), facts.HookError)
	if probe {
		facts.DiskError = health.Text(health.CheckDisk(a.place.Own()))
	}
	if probe && (!a.place.Managed() || a.administers()) {
		dir := state.Dir(a.place.State())
		facts.DiskError = cmp.Or(health.Text(health.CheckDisk(dir.Private())), facts.DiskError)
		facts.StateError = health.Text(health.CheckState(dir))
	}
	if waiting, err := a.companion.Spool(); err == nil {
		facts.Accounts[0].Spooled = waiting.Len()
	}
	if a.place.Held() {
		facts.Accounts[0].Consent.Paused = true
	}
	return facts
}

// takeCensus compares the accounts that the service knows with those that the OS does.
func takeCensus(ctx context.Context, facts *health.Facts) {
	known := map[string]bool{}
	for i, account := range facts.Accounts {
		user, err := identity.Lookup(ctx, account.ID)
		named := account.ID != "" && account.Name != account.ID // an id in a container never was an account
		facts.Accounts[i].Gone = named && (err != nil || user.Replaces(identity.User{Name: account.Name}, time.Now()))
		known[account.ID] = !facts.Accounts[i].Gone
	}
	facts.Unseen = map[string][]string{}
	for _, user := range identity.Local() {
		if known[user.ID] || !identity.Human(ctx, user.ID) {
			continue
		}
		for _, host := range all.Hosts() {
			spec := host.Spec()
			_, err := os.Lstat(spec.Profile(hosts.Env{Home: user.Home}))
			if err == nil && spec.ProfileDir != "" && !spec.SharedProfile {
				facts.Unseen[user.Name] = append(facts.Unseen[user.Name], title(spec.Name))
			}
		}
	}
}

func (a *app) gatherOffline(ctx context.Context, found []adapters.Installation, probe bool) health.Facts {
	dir := state.Dir(a.place.State())
	device, _ := snapshot.ReadDevice(dir) // without one, everything below is simply unset
	engine, damage := snapshot.ReadPolicy(ctx, dir, device.Enrollment.PolicyKey, device.FormerPolicyKey)
	facts := health.Facts{Managed: a.place.Managed(), State: a.place.State(), Link: health.Link{
		Server: device.Server, Device: device.Enrollment.Device, Revision: engine.Revision(),
		PolicyError: health.Text(damage), PolicyLost: damage != nil,
	}}
	if pinned := adapters.Gateway(a.place); pinned.On() {
		facts.Link.Gateway = &gateway.Status{Gateway: pinned}
	}
	add := func(id string, s gate.Subject, found []adapters.Installation) {
		account := health.Account{
			ID: id, Name: s.Account, Person: s.Person, Consent: s.Consent.Now(), Installations: found,
			Budget: s.Budget.Offline(snapshot.Alive(dir, id)),
		}
		heard := map[string]health.Activity{}
		for host, version := range s.Versions {
			heard[host] = health.Activity{Version: version}
		}
		account.Describe(heard, engine.Review)
		facts.Accounts = append(facts.Accounts, account)
	}

	self := identity.Self().ID
	add(self, snapshot.ReadSubject(ctx, dir, self), found)
	if a.administers() {
		facts.Accounts[0].System = !identity.Human(ctx, self)
		for _, id := range slices.DeleteFunc(snapshot.Accounts(dir), func(id string) bool { return id == self }) {
			add(id, snapshot.ReadSubject(ctx, dir, id), nil)
		}
	}
	if a.place.Managed() {
		facts.Machine = adapters.CheckMachine()
	}
	if probe {
		a.probeOffline(ctx, device, &facts.Link)
	}
	return facts
}

// probeOffline tries the server as the service would. An account cannot read a
// managed device's settings, so it cannot try one that is behind a proxy.
func (a *app) probeOffline(ctx context.Context, device snapshot.Device, link *health.Link) {
	options := uplink.Options{Server: device.Server, CAFile: device.CAFile}
	readable := !a.place.Managed() || a.administers()
	if readable {
		settings, err := config.Load(a.place, "")
		link.ConfigError, link.HasToken = health.Text(err), settings[config.EnrollToken].Value != ""
		own := settings.Uplink()
		options = uplink.Options{
			Server: cmp.Or(own.Server, device.Server), CAFile: cmp.Or(own.CAFile, device.CAFile), Proxy: own.Proxy,
		}
	}
	if link.Server = options.Server; options.Server == "" || (device.Proxied && options.Proxy == "") {
		return
	}
	client, err := uplink.New(options)
	if err == nil {
		link.Contact = health.Probe(ctx, client)
		link.NoteSkew(client)
	} else if readable {
		link.ConfigError = err.Error()
	}
}
