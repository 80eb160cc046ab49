activate() {
	if ! getent passwd halofy-server >/dev/null; then
		useradd --system --user-group --home-dir /var/lib/halofy-server --shell /usr/sbin/nologin halofy-server
	fi
	if booted; then
		restart
	fi
}

deactivate() {
	if booted; then
		systemctl stop "$unit" || true
	fi
}

# The archive and its master key exist nowhere else, so no package script deletes them.
purge() {
	if [ -d /var/lib/halofy-server ]; then
		echo "The archive and its master key were kept. To destroy them:"
		echo "    rm -r /var/lib/halofy-server && userdel halofy-server"
	fi
}
