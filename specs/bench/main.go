//go:build unix

// Command bench is `make bench`. It times the built programs as their callers
// see them, each beside its yardstick in the same run, and prints the ratios.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"halofy-agent/specs/rig"
)

// bench is a signed-in device with its state on disk, and its server.
type bench struct {
	server  *rig.Server
	device  *rig.Device
	floor   string // an empty Go program that reads stdin
	peers   string
	runs    int
	only    string
	devices int
	copies  int
	worst   int
	databases
}

func main() {
	var b bench
	bin := flag.String("bin", "bin", "the folder with the built programs")
	flag.StringVar(&b.peers, "peer", "", "other tools' PreToolUse hook commands, parted by ;, to time beside ours")
	flag.IntVar(&b.runs, "runs", 2000, "how often to run a small hook")
	flag.StringVar(&b.only, "only", "", "run only these parts, such as hooks,rest")
	flag.IntVar(&b.devices, "devices", fullFleet, "how large the part fleet is; in full it needs 15 GB of disk")
	flag.IntVar(&b.copies, "copies", 20, "the large company of the part everything, in hundreds of devices")
	flag.IntVar(&b.worst, "worst", 12, "how many rows to print of a long table")
	flag.Parse()
	if err := b.run(*bin); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (b *bench) run(bin string) error {
	bin, err := filepath.Abs(bin)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "halofy-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)

	// It is built beside the hook and in the same way, since where a program lies changes how fast it starts.
	b.floor = filepath.Join(bin, ".floor-"+filepath.Base(dir))
	defer os.Remove(b.floor)
	build := exec.Command("go", "build", "-o", b.floor, "halofy-agent/specs/bench/floor")
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("building the empty program: %w: %s", err, out)
	}
	b.server = &rig.Server{Programs: rig.Programs(bin), Dir: filepath.Join(dir, "server")}
	defer b.server.Stop()
	b.device = &rig.Device{Programs: rig.Programs(bin), Dir: dir}
	defer b.device.Kill()
	if err := errors.Join(b.server.Start(), b.device.Start()); err != nil {
		return err
	}
	err = errors.Join(b.server.Publish(rig.NoDestroy()), b.device.Login(b.server, "you@example.com", "all"))
	if err != nil {
		return err
	}

	fmt.Printf("%s/%s, %d cores, %s, state in %s\n\n",
		runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version(), os.TempDir())
	for _, part := range []struct {
		name string
		run  func() error
	}{
		{"hooks", b.hooks},
		{"hosts", b.hosts},
		{"events", b.events},
		{"everything", b.everything},
		{"policy", b.policy},
		{"usage", b.usage},
		{"access", b.access},
		{"memory", b.memory},
		{"privacy", b.privacy},
		{"records", b.records},
		{"transparency", b.transparency},
		{"content", b.content},
		{"rest", b.rest},
		{"gateway", b.gateway},
		{"scaling", b.scaling},
		{"flood", b.flood},
		{"service", b.service},
		{"review", b.review},
		{"fleet", b.fleet},
	} {
		if b.only == "" || slices.Contains(strings.Split(b.only, ","), part.name) {
			if err := errors.Join(part.run(), b.stopDatabases()); err != nil {
				return fmt.Errorf("%s: %w", part.name, err)
			}
		}
	}
	return nil
}
