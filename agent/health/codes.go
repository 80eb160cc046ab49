package health

import (
	"slices"

	"halofy-agent/protocol"
)

// Code is one thing that an examination can find. Its Name never changes.
type Code struct {
	Name   string
	Status protocol.Status
	Remedy string
}

const (
	ok      = protocol.OK
	unknown = protocol.Unknown
	warning = protocol.Warning
	failed  = protocol.Failed

	signIn      = "Run `halofy-agent login`."
	checkAgain  = "Run `halofy-agent doctor` again once the service is running and the server is reachable."
	freeTheDisk = "Free some disk space, and check that the folder can be written to. If it is read-only, mount it anew."
)

// Codes lists everything that an examination can find.
func Codes() []Code {
	return slices.Concat(deviceCodes(), accountCodes(), gatewayCodes(), contentCodes())
}

// Probed returns what `doctor --probe` found of an account's host.
func Probed(name, account, host, message string) protocol.Finding {
	code := declared(accountCodes(), name)
	return protocol.Finding{
		Code: code.Name, Status: code.Status, Account: account, Host: host, Message: message, Remedy: code.Remedy,
	}
}

func declared(codes []Code, name string) Code {
	return codes[slices.IndexFunc(codes, func(c Code) bool { return c.Name == name })]
}

func deviceCodes() []Code {
	return []Code{
		{"service.running", ok, ""},
		{"service.down", failed, "Start it with `halofy-agent service start`; on a managed device, as an administrator."},
		{"service.flooded", failed, "End the program that is busy in `top` or has many sockets in `lsof -U`, and wait 5 s."},
		{"service.disabled", failed, "Run `halofy-agent doctor --fix` as root. If the unit is masked, unmask it first."},
		{"service.outdated", warning, "Restart it with `halofy-agent service restart` to finish the upgrade."},
		{"service.no_hook", failed, "Install halofy-hook beside halofy-agent, where every account can run it."},
		{"service.no_snapshot", warning, "Free some disk space. The state folder needs a file system with ACLs."},

		{"disk.unwritable", failed, freeTheDisk},
		{"state.unreadable", failed, "Let the service read the file, or delete it and sign in again. " +
			"Then run `halofy-agent service restart`."},
		{"config.loaded", ok, ""},
		{"config.invalid", failed, "Correct the setting. The service takes it up within seconds."},
		{"config.exposed", warning, "Make the managed configuration readable by administrators alone."},
		{"config.no_server", failed, "Set `server` in the managed configuration. " +
			"For an account's own service, run `halofy-agent login --server URL`."},

		{"server.reachable", ok, ""},
		{"server.unreachable", failed, "Check the network, VPN and proxy. Rules still apply, and events wait in the queue."},
		{"server.failing", failed, "Have its administrator check its disk, database and log. Events wait in the queue."},
		{"server.unchecked", unknown, checkAgain},
		{"tls.trusted", ok, ""},
		{"tls.loopback", ok, ""},
		{"tls.untrusted", failed, "Name your organization's CA in `ca_file`, " +
			"or add it to the system's trust store and run `halofy-agent doctor --fix`."},
		{"tls.unchecked", unknown, checkAgain},
		{"clock.right", ok, ""},
		{"clock.wrong", warning, "Turn on automatic time. Requests still work, but events carry this device's time."},
		{"clock.unchecked", unknown, checkAgain},

		{"enrollment.done", ok, ""},
		{"enrollment.pending", warning, "Set `enroll_token` in the managed configuration, or run `halofy-agent login`."},
		{"enrollment.no_token", failed, "Get a token from `halofyctl devices token`, and set it as `enroll_token`."},
		{"enrollment.refused", failed, "Get a new token from `halofyctl devices token`, and set it as `enroll_token`. " +
			"A revoked device must be purged first."},
		{"enrollment.retired", failed, "Remove the package. To enroll the device again, purge it and install it anew."},

		{"policy.current", ok, ""},
		{"policy.behind", warning, "Run `halofy-agent sync`."},
		{"policy.ahead", warning, "If the server does not catch up, run `halofyctl policy reissue --above REVISION`."},
		{"policy.damaged", failed, "Run `halofy-agent sync` once the server is reachable."},
		{"policy.rejected", failed, "Publish a corrected policy; the last good one stays meanwhile. " +
			"If the server was restored with an older signing key, run `halofy-agent login`."},
	}
}

func accountCodes() []Code {
	return []Code{
		{"account.unseen", warning, "Have its person log in and run `halofy-agent login`."},
		{"account.gone", warning, "If it was deleted, end its sign-in with `halofyctl keys revoke`."},

		{"consent.given", ok, ""},
		{"consent.declined", ok, ""},
		{"consent.paused", warning, "Run `halofy-agent resume` when you are ready."},
		{"consent.outdated", warning, "Run `halofy-agent login` to see the new terms, and to decide again."},
		{"consent.ahead", warning, "Correct the clock if it is wrong. Otherwise run `halofy-agent logout`, " +
			"then `halofy-agent login`."},
		{"consent.signed_out", warning, signIn},
		{"consent.revoked", failed, signIn},
		{"consent.new_host", warning, "Run `halofy-agent login` to include it. Rules apply to it either way."},

		{"policy.switched_off", warning, "An administrator can undo it with `halofyctl switches on`."},
		{"budget.checked", ok, ""},
		{"budget.failing", warning, "Restore the connection to the server. Until then prompts may be refused."},
		{"budget.unmetered", warning, "Run `halofy-agent login`, and share `usage`. Until then prompts may be refused."},

		{"queue.flowing", ok, ""},
		{"queue.stuck", warning, "Run `halofy-agent sync`. Events wait for 7 days, and then become gaps."},
		{"queue.unwritable", failed, freeTheDisk},
		{"queue.unreadable", failed, "Let the service read and write the file. If that cannot be done, delete it."},
		{"queue.spooled", warning, "Run `halofy-agent sync` once the service is running."},
		{"queue.unchecked", unknown, checkAgain},
		{"transcript.unreadable", warning, "Check that this account can read the host's profile folder."},

		{"host.none", ok, ""},
		{"host.ungoverned", warning, "Halofy has no adapter for it. Use a governed coding agent for work."},
		{"host.reviewed", ok, ""},
		{"host.unreviewed", warning, "Install a reviewed version, or have an administrator review and approve this one."},
		{"host.rejected", failed, "Install a reviewed version."},

		{"hooks.configured", ok, ""},
		{"hooks.missing", failed, "Run `halofy-agent doctor --fix`."},
		{"hooks.blocked", failed, "Correct the file or setting that is in the way, then run `halofy-agent doctor --fix`."},
		{"hooks.unchecked", unknown, "Check that this account can read the host's settings."},
		{"hooks.not_connected", warning, "Run `halofy-agent install all`; on a managed device, as an administrator."},
		{"hooks.displaced", warning, "Have IT merge Halofy's hooks into the settings that it manages."},
		{"hooks.fired", ok, ""},
		{"hooks.silent", unknown, "Start a new conversation in it. One that was already open may not have the hooks."},
		{"hooks.running_silent", warning, "Start a new conversation. If no hook fires, run `halofy-agent doctor --probe`."},
		{"hooks.other_profile", ok, ""},
		{"hooks.unreadable", warning, "Update Halofy, or install a reviewed version of the host."},

		{"probe.fired", ok, ""},
		{"probe.silent", failed, "Run `halofy-agent doctor --fix`. `halofy-agent hosts review HOST` says more."},
		{"probe.unchecked", unknown, "Check that the service is running, and that the host starts in a terminal."},
		{"probe.unsupported", unknown, "Start a conversation in it, and run `halofy-agent doctor`."},
	}
}
