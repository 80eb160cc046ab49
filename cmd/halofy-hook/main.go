// Command halofy-hook passes one hook of an AI coding agent to the Halofy service.
package main

import (
	"os"

	"halofy-agent/agent/ipc"
)

func main() { os.Exit(ipc.Relay(os.Args[1:])) }
