#!/bin/sh
# A Jamf extension attribute of type String. Its result is one of:
#   ok | failed: CODE... | not installed | no report
agent=/Library/Halofy/bin/halofy-agent

if [ ! -x "$agent" ]; then
	echo "<result>not installed</result>"
	exit 0
fi

# The report has a field on each line, and a finding's code before its status. Older Macs have no jq.
"$agent" doctor --json 2>/dev/null | /usr/bin/awk -F'"' '
	$2 == "ok" && /true/ { ok = 1 }
	$2 == "code" { code = $4 }
	$2 == "status" && $4 == "failed" && !seen[code]++ { failed = failed " " code }
	END { print "<result>" (failed ? "failed:" failed : ok ? "ok" : "no report") "</result>" }'
