package halofy.tool

deny contains {"id": "unlisted-site", "message": sprintf("%s is not listed.", [url.host]), "mode": "audit"} if {
	some url in input.tool.urls
	not url.host in data.sites
}
