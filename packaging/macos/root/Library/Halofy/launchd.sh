# shellcheck shell=sh
# What the package's scripts need of launchd. A domain is "system" or "gui/UID".

# desktops prints the domain of everyone who is logged in, switched-out users too.
desktops() {
	ps -axo uid=,ucomm= | awk '$2 == "loginwindow" && $1 >= 500 && !seen[$1]++ { print "gui/" $1 }'
}

loaded() {
	launchctl print "$1/$2" >/dev/null 2>&1
}

# stop DOMAIN LABEL waits until the job is gone. launchd kills it after 20 seconds, and refuses a new one until then.
stop() {
	launchctl bootout "$1/$2" 2>/dev/null || true
	waited=0
	while loaded "$1" "$2"; do
		[ $((waited += 1)) -le 30 ] || return 1
		sleep 1
	done
}

# start DOMAIN LABEL leaves a job alone if it is loaded.
start() {
	folder=/Library/LaunchAgents
	[ "$1" != system ] || folder=/Library/LaunchDaemons
	loaded "$1" "$2" || { launchctl enable "$1/$2" && launchctl bootstrap "$1" "$folder/$2.plist"; }
}
