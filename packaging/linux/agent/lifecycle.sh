# as_account UID COMMAND... runs in the account's home with the account's rights, so that nothing
# planted there gains root's. A home that hangs, as on a lost network, does not hold the package up.
as_account() {
	entry=$(getent passwd "$1") || return 0
	uid=$1
	shift
	timeout --signal=KILL 10 setpriv --reuid="$uid" --regid="$(echo "$entry" | cut -d: -f4)" --clear-groups \
		env -i PATH=/usr/bin:/bin HOME="$(echo "$entry" | cut -d: -f6)" XDG_RUNTIME_DIR="/run/user/$uid" \
		"$@" </dev/null >/dev/null 2>&1 || true
}

# in_sessions ARGUMENT... runs systemctl for everyone who is logged in.
in_sessions() {
	for manager in /run/user/*/systemd/private; do
		as_account "$(echo "$manager" | cut -d/ -f4)" systemctl --user "$@"
	done
}

# The programs were replaced by renaming, and hooks decide from the snapshot during the restart.
activate() {
	if ! booted; then
		echo "systemd is not running. To start Halofy's service without it: halofy-agent service restart"
		return
	fi
	restart
	in_sessions daemon-reload
	in_sessions --no-block restart halofy-companion.service
	in_sessions --no-block start halofy-invite.service
}

# The service would put its hooks back, so it stops first. A broken program must not prevent its own removal.
deactivate() {
	if booted; then
		systemctl stop "$unit" || true
		in_sessions stop halofy-companion.service halofy-invite.service
	fi
	halofy-agent service stop --machine >/dev/null || true
	if ! halofy-agent service unhook --machine; then
		# With this one left, Claude Code would refuse every tool.
		rm -f /etc/claude-code/managed-settings.d/50-halofy.json || true
		echo "Some of Halofy's hooks remain. They do nothing without its programs." >&2
	fi
	rm -rf /run/halofy
}

purge() {
	for account in /var/lib/halofy/private/accounts/[0-9]*; do
		[ ! -d "$account" ] || getent passwd "${account##*/}" >/dev/null ||
			echo "Not purged: the account with id ${account##*/} (deleted, or its directory is out of reach)." >&2
	done
	for account in /var/lib/halofy/private/accounts/* /run/user/*; do
		# shellcheck disable=SC2016 # the account's shell expands it
		as_account "$(basename "$account")" sh -c 'cd "$HOME/.local/state" && rm -rf halofy/managed && rmdir halofy'
	done
	rm -rf /var/lib/halofy /etc/halofy/agent.yaml /etc/halofy/ca.pem
	rmdir /etc/halofy 2>/dev/null || true # anything else in it is not ours
}
