//go:build unix

package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/shirou/gopsutil/v3/process"
	"github.com/tidwall/gjson"

	"halofy-agent/collectors/history"
	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/specs/rig"
)

var ccusage = flag.String("ccusage", "",
	"the npm prefix that has ccusage@20.0.24, to time beside usage --history (default $HALOFY_TEST_TOOLS/peers)")

func (b *bench) usage() error {
	if err := b.timeHistory(); err != nil {
		return err
	}
	return b.timeStop()
}

func (b *bench) timeHistory() error {
	const size, runs = 200e6, 15
	home := filepath.Join(b.device.Dir, "history")
	defer os.RemoveAll(home)
	a, err := newAuthor()
	if err != nil {
		return err
	}
	files, err := a.fill(filepath.Join(home, ".claude"), size)
	if err != nil {
		return err
	}
	ours := &runner{
		argv: []string{b.device.Programs.Path("halofy-agent"), "usage", "--history", "--json"},
		env:  (&rig.Device{Dir: home, Extra: []string{"HOME=" + home}}).Env(),
		check: func(stdout string, err error) error {
			var report history.Report
			return errors.Join(err, json.Unmarshal([]byte(stdout), &report), agree(report.Total, a.billed))
		},
	}
	titles, peers := ccusageRunners(home, a.billed)
	runners := append([]*runner{ours}, peers...)
	if err := race(runs, func(int) string { return "" }, runners...); err != nil {
		return err
	}

	fmt.Printf("\n%.0f MB of transcripts in %d files, with %d responses; all totals agree with the bill\n",
		float64(a.written)/1e6, files, a.billed.Responses)
	fmt.Printf("%-34s %10s %10s %12s %10s  %s\n", "Whole process", "median", "speed", "peak memory", "ours is", "target")
	for i, title := range append([]string{"halofy-agent usage --history"}, titles...) {
		r, target := runners[i], "2x"
		if r == ours {
			target = "64 MiB"
		}
		once := exec.Command(r.argv[0], r.argv[1:]...)
		once.Env = r.env
		peak, err := peakMemory(once)
		if err != nil {
			return err
		}
		fmt.Printf("%-34s %7.0f ms %5.0f MB/s %8d MiB %9.2fx  %s\n", title, r.percentile(50),
			float64(a.written)/1e3/r.percentile(50), peak>>20, r.percentile(50)/ours.percentile(50), target)
	}
	if len(peers) == 0 {
		fmt.Println("To compare: npm install --prefix DIR ccusage@20.0.24, and pass -ccusage DIR")
	}
	return nil
}

func agree(got, billed protocol.Totals) error {
	if got != billed {
		return fmt.Errorf("its totals are %+v, and the bill is %+v", got, billed)
	}
	return nil
}

// ccusageRunners returns ccusage as npm starts it, and the native program behind that.
func ccusageRunners(home string, billed protocol.Totals) (titles []string, runners []*runner) {
	modules := filepath.Join(cmp.Or(*ccusage, filepath.Join(os.Getenv("HALOFY_TEST_TOOLS"), "peers")), "node_modules")
	launcher, env := filepath.Join(modules, ".bin", "ccusage"), []string{"HOME=" + home, "PATH=" + os.Getenv("PATH")}
	first := exec.Command(launcher, "--version") // which also makes the native program executable
	if first.Env = env; first.Run() != nil {
		return nil, nil
	}
	native, _ := filepath.Glob(filepath.Join(modules, "@ccusage", "*", "bin", "ccusage"))
	for i, program := range append([]string{launcher}, native[:min(len(native), 1)]...) {
		titles = append(titles, []string{"  peer: ccusage, from npm", "  peer: its native program alone"}[i])
		runners = append(runners, &runner{
			argv: []string{program, "claude", "daily", "--json", "--offline"}, env: env,
			check: func(stdout string, err error) error {
				t := gjson.Get(stdout, "totals")
				return errors.Join(err, agree(protocol.Totals{
					Input: t.Get("inputTokens").Int(), CacheRead: t.Get("cacheReadTokens").Int(),
					CacheWrite: t.Get("cacheCreationTokens").Int(), Output: t.Get("outputTokens").Int(),
					Responses: billed.Responses, // which it does not tell
				}, billed))
			},
		})
	}
	return titles, runners
}

// peakMemory runs a command and watches it, without what it starts. The figure that the
// OS gives at a process's end would include the memory of this one, its parent.
func peakMemory(cmd *exec.Cmd) (peak uint64, err error) {
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	done := make(chan error)
	go func() { done <- cmd.Wait() }()
	watched := process.Process{Pid: int32(cmd.Process.Pid)} //nolint:gosec // a process id fits
	for {
		if memory, err := watched.MemoryInfo(); err == nil {
			peak = max(peak, memory.RSS)
		}
		select {
		case err := <-done:
			return peak, err
		case <-time.After(time.Millisecond):
		}
	}
}

// timeStop ends turns in a short and a long session, each after a new reply.
func (b *bench) timeStop() error {
	const rounds, runs = 10, 20
	a, err := newAuthor()
	if err != nil {
		return err
	}
	sessions, sizes := []*rig.Session{b.device.Session(), b.device.Session()}, []int{1e6, 500e6}
	var runners []*runner
	for i, s := range sessions {
		defer os.Remove(s.Transcript())
		if err := errors.Join(a.write(s.Transcript(), sizes[i]), s.Start().Err(), b.device.Agent("sync").Err()); err != nil {
			return err
		}
		runners = append(runners, &runner{argv: slices.Concat(s.Command, []string{"Stop"}), env: s.Env(), check: saying("")})
	}
	said := 0
	for round := range 2 * rounds {
		s := sessions[round%2]
		payload := func(int) string {
			said, err = said+1, errors.Join(err, s.Say("Done."))
			return s.Payload("Stop", rig.Fields{"last_assistant_message": "Done."})
		}
		if failed := race(runs, payload, runners[round%2]); failed != nil || err != nil {
			return errors.Join(failed, err)
		}
	}
	if err := b.device.Agent("sync").Err(); err != nil {
		return err
	}
	events, err := b.server.Events()
	events = slices.DeleteFunc(events, func(e rig.Archived) bool {
		return e.Type != event.Usage || e.Session != sessions[0].ID && e.Session != sessions[1].ID
	})
	if err == nil && len(events) != said {
		return fmt.Errorf("%d turns ended, but the archive has the usage of %d", said, len(events))
	}

	fmt.Printf("\n%-34s %6s %10s %10s %8s  %s\n", "Whole hook process", "runs", "median", "p99", "median", "target")
	for i, r := range runners {
		fmt.Printf("%-34s %6d %7.2f ms %7.2f ms %7.2fx  1x\n", fmt.Sprintf("Stop, %d MB transcript", sizes[i]/1e6),
			len(r.times), r.percentile(50), r.percentile(99), r.percentile(50)/runners[0].percentile(50))
	}
	return err
}
