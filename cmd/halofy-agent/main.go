// Command halofy-agent is the device's service, each account's companion, and
// the commands that people run.
package main

import (
	"os"

	"halofy-agent/agent/cli"
	"halofy-agent/protocol/command"
)

func main() { os.Exit(command.Main(cli.New())) }
