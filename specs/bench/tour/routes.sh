# The routes that no command uses.
for path in /readyz /admin/v1/{openapi.json,audit/recent,plans,policy/recent,search/backlog,spending,people/"$ME"} \
	/scim/v2/{ServiceProviderConfig,ResourceTypes,Schemas,Users,Users?filter=userName+eq+%22"$ME"%22}; do
	request GET "$path"
done
user='{"userName": "scim'$N'@example.com", "active": true}'
id=$(request POST /scim/v2/Users "$user" | last 'per_\w+')
request GET "/scim/v2/Users/$id"
request PUT "/scim/v2/Users/$id" "$user"
request PATCH "/scim/v2/Users/$id" '{"Operations": [{"op": "replace", "path": "active", "value": false}]}'
request DELETE "/scim/v2/Users/$id"

plan='{"host": "codex", "provider": "openai", "kind": "api_key", "time": "'$(date -u +%FT%TZ)'"}'
signed 2 /v1/subscriptions "[$plan]"

browse /
browse /assets/dashboard.css
browse /me/password
browse /me/password current="$PASSWORD" password="other $PASSWORD" confirm="other $PASSWORD"
browse /signin email="$ME" password="other $PASSWORD"
browse /me
browse /signout now=yes
