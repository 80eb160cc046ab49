package halofy.tool

ask contains {"id": "credential-file", "message": "This touches a credential file."} if {
	input.tool.credential_file
}
