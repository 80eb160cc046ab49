package guard

// Halofy's usual places, in lower case and without a drive. Each covers all that is below it.
var (
	machineFiles = []string{
		"/etc/halofy", "/var/lib/halofy", "/run/halofy", "/var/run/halofy",
		"/etc/systemd/system/halofy-agent.service", "/etc/systemd/system/halofy-agent.service.d",
		"/etc/systemd/system/multi-user.target.wants/halofy-agent.service",
		"/lib/systemd/system/halofy-agent.service", "/usr/lib/systemd/system/halofy-agent.service",
		"/lib/systemd/user/halofy-companion.service", "/usr/lib/systemd/user/halofy-companion.service",
		"/library/application support/halofy", "/library/managed preferences/dev.halofy.agent.plist",
		"/library/launchdaemons/halofy-agent.plist", "/library/halofy",
		"/library/launchagents/halofy-agent.companion.plist",
		"/programdata/halofy", "/program files/halofy",
	}
	// These are below the home folder.
	accountFiles = []string{
		"/.local/state/halofy", "/library/application support/halofy", "/appdata/local/halofy",
		"/.config/systemd/user/halofy-agent.service", "/.config/systemd/user/halofy-agent.service.d",
		"/.config/systemd/user/halofy-companion.service", "/.config/systemd/user/halofy-companion.service.d",
		"/library/launchagents/halofy-agent.plist",
	}

	// A program of our name anywhere else, as in a checkout, is someone's own work.
	programs        = []string{"/halofy-agent", "/halofy-hook", "/halofy-agent.exe", "/halofy-hook.exe"}
	machinePrograms = []string{"/usr/bin", "/bin", "/usr/local/bin"}
	accountPrograms = []string{"/.local/bin"}
)
