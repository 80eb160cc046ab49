package cli

import (
	"context"
	"time"

	"halofy-agent/agent/adapters"
	"halofy-agent/agent/config"
	"halofy-agent/agent/control"
	"halofy-agent/agent/health"
	"halofy-agent/agent/identity"
	"halofy-agent/agent/snapshot"
	"halofy-agent/agent/state"
	"halofy-agent/agent/uplink"
)

// gather returns the facts about this device, with this account first. They come
// from the service or, if that is down, from its snapshot. thorough also looks
// for hosts and tries the server.
func (a *app) gather(ctx context.Context, thorough bool) health.Facts {
	asking, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	facts, err := control.Report.Call(asking, a.service, thorough)
	if err != nil {
		return a.gatherOffline(ctx, err, thorough)
	}
	if thorough {
		if _, err := a.companion.Survey(ctx); err == nil {
			if fresh, err := control.Report.Call(ctx, a.service, false); err == nil {
				facts = fresh
			}
		}
		a.addOwnFacts(&facts)
	}
	return facts
}

// addOwnFacts adds what only the account itself can find out.
func (a *app) addOwnFacts(facts *health.Facts) {
	if err := health.CheckHook(); err != nil {
		facts.HookError = err.Error()
	}
	if waiting, err := a.companion.Spool(); err == nil {
		facts.Accounts[0].Spooled = waiting.Len()
	}
}

func (a *app) gatherOffline(ctx context.Context, down error, thorough bool) health.Facts {
	dir := state.Dir(a.place.State())
	device, _ := snapshot.ReadDevice(dir) // without one, everything below is simply unset
	subject := snapshot.ReadSubject(ctx, dir, identity.Self().ID)
	engine, damage := snapshot.ReadPolicy(ctx, dir, device.Enrollment.PolicyKey)

	account := health.Account{Name: subject.Account, Person: subject.Person, Consent: subject.Consent.Now()}
	account.Installations = a.companion.Adapters.Survey(ctx, nil)
	account.Describe(nil, engine.Review)
	facts := health.Facts{
		Managed: a.place.Managed(), State: a.place.State(), Down: down.Error(), Accounts: []health.Account{account},
		Link: health.Link{
			Server: device.Server, Device: device.Enrollment.Device,
			Revision: engine.Revision(), PolicyError: health.Text(damage),
		},
	}
	if a.place.Managed() {
		facts.Machine = adapters.CheckMachine(ctx)
	}
	a.addOwnFacts(&facts)
	if thorough {
		a.probeOffline(ctx, device, &facts.Link)
	}
	return facts
}

// probeOffline tries the server as the service would. An account cannot read a
// managed device's settings, so it cannot try one that is behind a proxy.
func (a *app) probeOffline(ctx context.Context, device snapshot.Device, link *health.Link) {
	options := uplink.Options{Server: device.Server, CAFile: device.CAFile}
	if !a.place.Managed() || a.administers() {
		settings, err := config.Load(a.place, "")
		link.ConfigError, link.HasToken = health.Text(err), settings[config.EnrollToken].Value != ""
		if configured := settings.Uplink(); configured.Server != "" {
			options, link.Server = configured, configured.Server
		}
	}
	if options.Server == "" || (device.Proxied && options.Proxy == "") {
		return
	}
	if client, err := uplink.New(options); err == nil {
		link.Contact = health.Probe(ctx, client)
		link.NoteSkew(client)
	}
}
