// Command halofy-server signs devices in, archives their events and gives them policy.
package main

import (
	"os"

	"halofy-agent/protocol/command"
	"halofy-agent/server"
)

func main() { os.Exit(command.Main(server.Command())) }
