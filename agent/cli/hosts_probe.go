package cli

import (
	"context"
	"os"
	"slices"
	"time"

	"halofy-agent/agent/adapters"
	"halofy-agent/agent/control"
	"halofy-agent/agent/health"
	"halofy-agent/agent/ipc"
	"halofy-agent/agent/review"
	"halofy-agent/hosts"
	"halofy-agent/hosts/all"
	"halofy-agent/protocol"
)

// searchPath is all that a host under review gets of the person's environment: a launcher needs its interpreter.
func searchPath() string { return os.Getenv("PATH") }

// probeHosts runs a turn of each connected host, and asks the service whether it heard a hook.
func (a *app) probeHosts(ctx context.Context, facts health.Facts) []protocol.Finding {
	// A hook would otherwise start a companion in the throwaway home.
	ctx, detach := context.WithCancel(ctx)
	defer detach()
	_, down := a.companion.Attach(ctx)

	account := facts.Accounts[0]
	var findings []protocol.Finding
	probed := map[string]bool{}
	for _, in := range account.Installations {
		if in.Entry == "" || probed[in.Host] { // the first has a finding of its own
			continue
		}
		probed[in.Host] = true
		code, message := "probe.unchecked", "only the service can tell whether a hook fires"
		if down == nil {
			code, message = a.probeHost(ctx, in)
		}
		findings = append(findings, health.Probed(code, account.Name, in.Host, message))
	}
	return findings
}

func (a *app) probeHost(ctx context.Context, in adapters.Installation) (code, message string) {
	named, _ := all.Named(in.Host)
	host, runs := named.(hosts.Reviewable)
	switch {
	case !runs:
		return "probe.unsupported", "it cannot be run against the mock model"
	case in.Pin != nil && in.Pin.State == hosts.Configured && in.Entry == ipc.MachineEntry:
		return "probe.unsupported", "it is pinned to the gateway, which does not lead to the mock model"
	case in.Program == "":
		return "probe.unsupported", "its program was not found"
	}
	a.cmd.PrintErrf("Running %s against a mock model.\n", title(in.Host))
	began, hooks := time.Now(), "its hooks, in a throwaway profile,"
	if in.Entry == ipc.MachineEntry {
		hooks = "its machine-wide hooks"
	}
	sent, err := review.Probe(ctx, host, in.Program, searchPath(), a.place, in.Entry != ipc.MachineEntry)
	facts, unheard := control.Report.Call(ctx, a.service, false)
	switch {
	case unheard != nil:
		return "probe.unchecked", health.Text(unheard)
	case facts.Accounts[0].Hosts[in.Host].LastProbe.After(began):
		return "probe.fired", "it ran a turn, and " + hooks + " reached the service"
	case sent:
		return "probe.silent", "it sent a prompt to the model, and none of " + hooks + " reached the service"
	case err != nil:
		return "probe.unchecked", health.Text(err)
	}
	return "probe.unchecked", "it neither ran a hook nor asked the model"
}

// withProbes puts each probe's finding after the others about its host and account.
func withProbes(findings, probes []protocol.Finding) []protocol.Finding {
	for _, probe := range probes {
		at := len(findings)
		for i, f := range findings {
			if f.Account == probe.Account && f.Host == probe.Host {
				at = i + 1
			}
		}
		findings = slices.Insert(findings, at, probe)
	}
	return findings
}
