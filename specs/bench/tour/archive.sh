# What is done once: it works on the whole archive, or cannot be undone.
halofyctl events export --since 7d
halofyctl policy replay policy --since 7d
halofyctl prices set claude-opus-5-5 --output 30 --reprice-since "$(date +%Y-%m)-01"

halofy-agent service start
halofy-agent service retire --apply --discard
halofy-agent service stop
halofy-agent service unhook

browse /signin email="$ME" password="other $PASSWORD"
browse /me/export
halofyctl people erase "$ME" --apply >erased.json
halofyctl erasures show "$(halofyctl erasures list --json | last 'per_\w+')"
halofyctl erasures verify erased.json --key "$(halofyctl erasures key)"
halofyctl retention purge --before 25d --apply

if [[ -z $DATABASE ]]; then
	halofy-server backup backup --data "$DATA" --apply
	mkdir restored
	cp "$DATA/master.key" restored
	halofy-server restore backup --data restored --apply
fi
if [[ -n $SPARE ]]; then
	halofy-server migrate --data restored --database "$SPARE" --apply
fi
