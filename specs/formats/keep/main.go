//go:build unix

// Keep makes a release's fixture, by using that release's programs as an organization would.
// `make fixture` runs it. When a release stores something new, add a step for it to the story.
package main

import (
	"crypto/sha256"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"halofy-agent/specs/formats"
	"halofy-agent/specs/rig"
)

// hostname is the only one that a fixture may have. The Makefile sets it, in a namespace.
const hostname = "laptop"

func main() {
	bin := flag.String("bin", "bin", "the folder with the release's programs")
	schema := flag.String("schema", "server/store/schema", "the folder with the release's schema")
	flag.Parse()
	if name, _ := os.Hostname(); flag.NArg() != 1 || name != hostname {
		log.Fatal("run `make fixture VERSION=1.2.3`, which keeps this machine's name out of it")
	}
	fixture := flag.Arg(0)
	if _, err := os.Stat(fixture); err == nil {
		log.Fatalf("%s exists, and a released fixture is never made again", fixture)
	}

	release := must(formats.Claim(rig.Programs(*bin)))
	defer func() { check(release()) }()
	s := &story{server: formats.NewServer(), device: formats.NewDevice()}
	defer s.stop()
	s.Made, s.Account, s.Schema = time.Now().UTC(), strconv.Itoa(os.Geteuid()), map[string]string{}
	for _, file := range must(os.ReadDir(*schema)) {
		s.Schema[file.Name()] = fmt.Sprintf("%x", sha256.Sum256(must(os.ReadFile(filepath.Join(*schema, file.Name())))))
	}
	s.tell()

	check(os.MkdirAll(fixture, 0o755))
	check(formats.Pack(fixture))
	s.Served = answers(formats.NewServer())
	check(formats.Unpack(fixture))
	s.Restored = answers(must(formats.Restore()))
	text := must(json.MarshalIndent(s.Expected, "", "\t"))
	check(os.WriteFile(filepath.Join(fixture, "expected.json"), append(text, '\n'), 0o644))
}

// check ends the story at its first failure, by way of the deferred calls that stop the programs.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func await(what string, ready func() bool) {
	for deadline := time.Now().Add(time.Minute); !ready(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			panic("waited a minute for " + what)
		}
	}
}
