// Command halofy-server signs devices in, archives their events and gives them policy.
package main

import (
	"os"
	"slices"

	"halofy-agent/protocol/command"
	"halofy-agent/server"
)

func main() {
	// Where /etc/default/halofy-server has CRLF line ends, systemd makes a word of each one that follows a backslash.
	os.Args = slices.DeleteFunc(os.Args, func(word string) bool { return word == "\r" })
	os.Exit(command.Main(server.Command()))
}
