//go:build native

package chaos_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/fsnotify/fsnotify"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/shirou/gopsutil/v3/process"

	"halofy-agent/agent/ipc"
	"halofy-agent/specs/sandbox"
)

// killer sends SIGKILL. Half of the time it strikes at a random moment. Otherwise it waits for its victim to
// begin a write, which is too brief to be hit often by chance.
type killer struct {
	*device
	host *host
	dice dice

	writes  chan string    // offers each path that is being written, to whoever is waiting
	landed  map[string]int // by the kind of victim
	cutting int            // kills that left a file half replaced
}

func newKiller(d *device, h *host, dice dice, files settings) *killer {
	GinkgoHelper()
	k := &killer{device: d, host: h, dice: dice, writes: make(chan string), landed: map[string]int{}}
	watcher, err := fsnotify.NewWatcher()
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(watcher.Close)
	folders, _ := filepath.Glob(ipc.Place{}.State() + "/private/accounts/*/queue-*")
	folders = append(folders, d.admin.Data(), ipc.Place{}.State()+"/public", ipc.Place{}.State()+"/public/accounts")
	for _, file := range files {
		folders = append(folders, filepath.Dir(file.path))
	}
	for _, folder := range folders {
		Expect(watcher.Add(folder)).To(Succeed())
	}
	go func() {
		defer GinkgoRecover()
		for change := range watcher.Events {
			if change.Has(fsnotify.Write) && slices.ContainsFunc(files, func(s setting) bool { return s.path == change.Name }) {
				Fail(change.Name + " was written in place, so a kill a moment sooner would have torn it")
			}
			if change.Has(fsnotify.Create|fsnotify.Write) && !strings.HasSuffix(change.Name, ".fresh") {
				select {
				case k.writes <- change.Name:
				default:
				}
			}
		}
	}()
	return k
}

// rampage kills that many, and calls inspect after each. What it kills may stay down for the next few.
func (k *killer) rampage(ctx context.Context, count int, inspect func()) {
	deck := strings.Fields("hook hook hook fallback companion companion command service service server server")
	for round := 1; ; round++ {
		k.dice.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
		if round%10 == 0 {
			GinkgoWriter.Println(k.total(), "kills so far")
		}
		for _, kind := range deck {
			if k.total() >= count || ctx.Err() != nil {
				return
			}
			k.dice.pause(ctx, 150*time.Millisecond)
			k.strike(ctx, kind)
			inspect()
			for _, d := range []*daemon{k.service, k.server} {
				if k.dice.IntN(3) > 0 {
					d.revive()
				}
			}
		}
	}
}

func (k *killer) total() (total int) {
	k.landed["hook"] = int(k.host.killed.Load())
	for _, n := range k.landed {
		total += n
	}
	return total
}

// strike kills one victim of a kind, if one can be found in a few seconds.
func (k *killer) strike(ctx context.Context, kind string) {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	aimed, luck := k.dice.IntN(2) == 0, k.dice.Float64()
	switch kind {
	case "hook": // it lives for a few milliseconds, and its host counts it if the kill came in time
		select {
		case pid := <-k.host.begun:
			time.Sleep(time.Duration(luck * float64(3*time.Millisecond)))
			_ = syscall.Kill(pid, syscall.SIGKILL)
		case <-ctx.Done():
		}
	case "service":
		k.strikeDaemon(ctx, kind, k.service, aimed, "/etc/", ipc.Place{}.State())
	case "server":
		k.strikeDaemon(ctx, kind, k.server, aimed, k.admin.Data())
	case "fallback": // `halofy-agent hook`, which runs only while the service is down
		if k.service.cmd != nil {
			k.strikeDaemon(ctx, "service", k.service, false)
		}
		k.strikeOne(ctx, kind, false, luck, "hook")
	case "companion":
		k.strikeOne(ctx, kind, aimed, luck, "companion")
	case "command":
		k.strikeOne(ctx, kind, aimed, luck, "sync", "install", "uninstall")
	}
}

func (k *killer) strikeDaemon(ctx context.Context, kind string, d *daemon, aimed bool, folders ...string) {
	d.revive()
	var path string
	if aimed {
		_, path = k.awaitWrite(ctx, folders)
	}
	d.kill()
	k.note(kind, path)
}

// strikeOne kills a process that runs one of these commands of halofy-agent.
func (k *killer) strikeOne(ctx context.Context, kind string, aimed bool, luck float64, commands ...string) {
	for ; ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
		var victims []*process.Process
		var folders []string
		root := sandbox.Account{Home: "/etc"} // which is where its commands write
		for _, account := range append(slices.Clone(k.accounts), root) {
			for _, p := range running([]sandbox.Account{account}, commands...) {
				victims, folders = append(victims, p), append(folders, account.Home)
			}
		}
		if len(victims) == 0 {
			continue
		}
		chosen, path := -1, ""
		if aimed {
			chosen, path = k.awaitWrite(ctx, folders)
		}
		if chosen < 0 {
			chosen = int(luck * float64(len(victims)))
		}
		// One that has ended meanwhile has no program, and does not count.
		if _, err := victims[chosen].Exe(); err == nil && syscall.Kill(int(victims[chosen].Pid), syscall.SIGKILL) == nil {
			k.note(kind, path)
			return
		}
	}
}

// awaitWrite returns which folder is next written in, or -1 if none is within a second.
func (k *killer) awaitWrite(ctx context.Context, folders []string) (int, string) {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	for {
		select {
		case path := <-k.writes:
			if i := slices.IndexFunc(folders, func(f string) bool { return strings.HasPrefix(path, f) }); i >= 0 {
				return i, path
			}
		case <-ctx.Done():
			return -1, ""
		}
	}
}

func (k *killer) note(kind, writing string) {
	k.landed[kind]++
	if _, err := os.Stat(writing); err == nil && strings.HasSuffix(writing, ".tmp") {
		k.cutting++
	}
}
