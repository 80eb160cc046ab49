//go:build unix

// Command try is `make try`: Halofy for one account, with a server on loopback.
//
// At a terminal, with a coding agent installed, it asks and then governs the real
// thing (real.go). Otherwise it plays a conversation in a throwaway home (scripted.go).
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/term"

	"halofy-agent/specs/rig"
)

const email = "you@example.com"

func main() {
	bin := flag.String("bin", "bin", "the folder with the built programs")
	undo := flag.Bool("undo", false, "disconnect the coding agents, and remove what an earlier try left")
	flag.Parse()
	if err := try(*bin, *undo); err != nil {
		fmt.Fprintln(os.Stderr, "try:", err)
		os.Exit(1)
	}
}

func try(bin string, undo bool) error {
	bin, err := filepath.Abs(bin)
	if err != nil {
		return err
	}
	t := newTrial(rig.Programs(bin))
	if undo {
		return t.undo()
	}
	switch found := t.hosts(context.Background()); {
	case len(found) == 0:
		fmt.Print("No coding agent was found, so here is a scripted conversation in a throwaway home.\n\n")
	case !term.IsTerminal(int(os.Stdin.Fd())):
		fmt.Print("There is no terminal to ask you in, so here is a scripted conversation in a throwaway home.\n\n")
	case t.agreed(found):
		return t.start()
	default:
		fmt.Print("Nothing was touched. Here is a scripted conversation in a throwaway home instead.\n\n")
	}
	return scripted(t.programs)
}
