package cli

import (
	"cmp"
	"context"
	"slices"
	"time"

	"halofy-agent/agent/adapters"
	"halofy-agent/agent/config"
	"halofy-agent/agent/control"
	"halofy-agent/agent/gate"
	"halofy-agent/agent/health"
	"halofy-agent/agent/identity"
	"halofy-agent/agent/snapshot"
	"halofy-agent/agent/state"
	"halofy-agent/agent/uplink"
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
		facts.Down = err.Error()
	}
	// The rest only the account itself can find out.
	facts.HookError = cmp.Or(health.Text(health.CheckHook()), facts.HookError)
	if waiting, err := a.companion.Spool(); err == nil {
		facts.Accounts[0].Spooled = waiting.Len()
	}
	if a.companion.Held() {
		facts.Accounts[0].Consent.Paused = true
	}
	return facts
}

func (a *app) gatherOffline(ctx context.Context, found []adapters.Installation, probe bool) health.Facts {
	dir := state.Dir(a.place.State())
	device, _ := snapshot.ReadDevice(dir) // without one, everything below is simply unset
	engine, damage := snapshot.ReadPolicy(ctx, dir, device.Enrollment.PolicyKey, device.FormerPolicyKey)
	facts := health.Facts{Managed: a.place.Managed(), State: a.place.State(), Link: health.Link{
		Server: device.Server, Device: device.Enrollment.Device, Revision: engine.Revision(), PolicyError: health.Text(damage),
	}}
	add := func(s gate.Subject, found []adapters.Installation) {
		account := health.Account{
			Name: s.Account, Person: s.Person, Consent: s.Consent.Now(), Installations: found,
			Budget: s.Budget.Offline(snapshot.Alive(dir)),
		}
		heard := map[string]health.Activity{}
		for host, version := range s.Versions {
			heard[host] = health.Activity{Version: version}
		}
		account.Describe(heard, engine.Review)
		facts.Accounts = append(facts.Accounts, account)
	}

	self := identity.Self().ID
	add(snapshot.ReadSubject(ctx, dir, self), found)
	if a.administers() {
		facts.Accounts[0].System = !identity.Human(ctx, self)
		for _, id := range slices.DeleteFunc(snapshot.Accounts(dir), func(id string) bool { return id == self }) {
			add(snapshot.ReadSubject(ctx, dir, id), nil)
		}
	}
	if a.place.Managed() {
		facts.Machine = adapters.CheckMachine(ctx)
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
