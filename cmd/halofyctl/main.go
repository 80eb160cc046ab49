// Command halofyctl administers a halofy-server.
package main

import (
	"os"

	"halofy-agent/protocol/command"
	"halofy-agent/server/ctl"
)

func main() { os.Exit(command.Main(ctl.Command(os.Getenv))) }
