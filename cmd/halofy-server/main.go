// Command halofy-server signs devices in, archives their events and gives them policy.
package main

import (
	"halofy-agent/server"
	"halofy-agent/server/command"
)

func main() { command.Main(server.Command()) }
