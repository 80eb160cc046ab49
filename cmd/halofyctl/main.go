// Command halofyctl administers a halofy-server.
package main

import (
	"os"

	"halofy-agent/server/command"
	"halofy-agent/server/ctl"
)

func main() { command.Main(ctl.Command(os.Getenv)) }
