package ipc

import (
	"io"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"time"
)

// Patience is how long a hook waits for the service.
const Patience = 5 * time.Second

const usage = `halofy-hook passes one hook of an AI coding agent to the Halofy service.
Hosts run it; people use halofy-agent.

Usage:
  halofy-hook [--id ID] [--entry machine|account] [--home DIR] HOST [EVENT] < PAYLOAD

A plugin gives --id when it repeats an event that the service may have taken.

Example:
  halofy-hook claude-code PreToolUse < payload.json
`

// Relay is all of halofy-hook, and returns its exit code. Hosts read 2 as a
// denial, so nothing that goes wrong in here may end that way: not wrong usage,
// and not a panic.
func Relay(args []string) (exit int) {
	defer func() { _ = recover() }()

	place, frame := parse(args)
	if wantsUsage(frame.Args) {
		_, _ = os.Stdout.WriteString(usage)
		return 0
	}
	deadline := time.Now().Add(lastResort)
	conn, err := dial(place, Patience) // first, so that the service wakes up meanwhile
	frame.fill(place)

	var reply Reply
	if err == nil {
		reply, err = ask(conn, frame)
	}
	if err != nil {
		reply = place.fallBack(frame, deadline)
	}
	if reply.Summon {
		_ = place.Launch("companion", "--until-idle")
	}
	if len(reply.Stdout) > 0 {
		_, _ = os.Stdout.Write(reply.Stdout)
	}
	if len(reply.Stderr) > 0 {
		_, _ = os.Stderr.Write(reply.Stderr)
	}
	return reply.Exit
}

// wantsUsage tells a person from a host that borrows Claude Code's hook and drops
// its arguments. Cursor blocks a tool if that hook prints anything but JSON.
func wantsUsage(args []string) bool {
	if len(args) > 0 {
		return args[0] == "--help" || args[0] == "-h"
	}
	stdin, err := os.Stdin.Stat()
	return err == nil && stdin.Mode()&os.ModeCharDevice != 0
}

// parse undoes Place.Command.
func parse(args []string) (Place, *Frame) {
	var place Place
	frame := new(Frame)
	options := map[string]*string{"--id": &frame.ID, "--entry": (*string)(&frame.Entry), "--home": &place.Home}
	for ; len(args) > 1 && options[args[0]] != nil; args = args[2:] {
		*options[args[0]] = args[1]
	}
	frame.Args = args
	if frame.Entry == "" && place.Home == "" {
		place = Locate()
	}
	return place, frame
}

func (f *Frame) fill(place Place) {
	if f.ID == "" {
		f.ID = strconv.FormatUint(rand.Uint64(), 36) + "-" + strconv.FormatUint(rand.Uint64(), 36)
	}
	f.Dir, _ = os.Getwd()
	f.Parent = os.Getppid()
	f.Held = place.Held()
	for _, name := range Vars() {
		if value := os.Getenv(name); value != "" {
			f.Env = append(f.Env, name+"="+value)
		}
	}
	for _, name := range KeyVars() {
		if value := os.Getenv(name); strings.Contains(value, "://127.0.0.1:") && strings.Contains(value, "/halofy/") {
			f.Env = append(f.Env, name+"="+value) // a pin to the gateway is no secret
		} else if value != "" {
			f.Env = append(f.Env, name+"=set")
		}
	}
	f.Payload, _ = io.ReadAll(io.LimitReader(os.Stdin, MaxPayload))
	if len(f.Payload) == MaxPayload {
		_, _ = io.Copy(io.Discard, os.Stdin) // a host treats a broken pipe as a failed hook
	}
}

func ask(conn io.ReadWriteCloser, frame *Frame) (Reply, error) {
	defer conn.Close()
	for m := frame.Message(); ; m = answerLinks(m) {
		err := m.Write(conn)
		if err == nil {
			m, err = Read(conn)
		}
		if err != nil {
			return Reply{}, err
		}
		if m.Kind != KindLinks {
			return m.reply()
		}
	}
}
