# rounds.sh ROUNDS --system|--user
#
# Installs and uninstalls the service, by turns with our commands and with systemctl alone. For each it prints what was
# done, by whom, and the microseconds that it took.
set -euo pipefail
rounds=$1 scope=$2 units=/etc/systemd/system
[ "$scope" = --system ] || units=~/.config/systemd/user
unit=$units/halofy-agent.service

ours_install() { halofy-agent service install; }
ours_uninstall() { halofy-agent service uninstall; }

bare_install() {
	printf '%s\n' "$text" >"$unit"
	systemctl "$scope" --quiet enable halofy-agent
	systemctl "$scope" daemon-reload
}

bare_uninstall() {
	systemctl "$scope" --quiet disable --now halofy-agent
	rm "$unit"
	systemctl "$scope" daemon-reload
}

timed() {
	local start=${EPOCHREALTIME/./}
	"$1_$2" >/dev/null
	echo "$2 $1 $((${EPOCHREALTIME/./} - start))"
}

round() {
	timed "$1" install
	text=$(<"$unit")
	halofy-agent service start >/dev/null
	systemctl "$scope" --quiet is-enabled halofy-agent
	systemctl "$scope" --quiet is-active halofy-agent
	timed "$1" uninstall
	[ -z "$(find "$units" -name 'halofy*')$(pgrep --exact halofy-agent)" ]
}

round ours >/dev/null # which makes the state folder, and shows the unit
for ((i = 0; i < rounds; i++)); do
	round ours
	round bare
done
