//go:build unix

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v3/process"
)

// rest measures what the resident processes cost when nothing is happening, and
// what that costs the first hook afterwards.
func (b *bench) rest() error {
	const lull, watch = 15 * time.Second, time.Minute // a minute takes in one heartbeat
	s := b.device.Session()
	work := func() error {
		return errors.Join(s.Prompt("List the files.").Err(), s.Bash("ls", "README.md").Err(),
			s.Say("One."), s.Stop("One.").Err())
	}
	if err := errors.Join(s.Start().Err(), work(), b.device.Agent("sync").Err()); err != nil {
		return err
	}
	time.Sleep(lull)
	service, err := process.NewProcess(int32(b.device.Process.Pid))
	if err != nil {
		return err
	}
	companion := b.companion()
	if companion == nil {
		return errors.New("no companion is running")
	}

	residents := []*process.Process{service, companion}
	before, most := []time.Duration{cpuTime(service), cpuTime(companion)}, make([]uint64, 2)
	for range watch / time.Second {
		time.Sleep(time.Second)
		for i, p := range residents {
			memory, err := p.MemoryInfo()
			if err != nil {
				return err
			}
			most[i] = max(most[i], memory.RSS)
		}
	}
	fmt.Printf("\n%-34s %12s %10s  %s\n", "At rest, over a minute", "most RSS", "of a core", "target")
	for i, row := range [][2]string{{"service", "25 MiB, 0.05%"}, {"companion", "15 MiB"}} {
		fmt.Printf("%-34s %8.1f MiB %9.3f%%  %s\n", row[0], float64(most[i])/(1<<20),
			100*float64(cpuTime(residents[i])-before[i])/float64(watch), row[1])
	}

	start := time.Now()
	err = s.Hook("PreToolUse", bash(0, map[string]any{"command": "ls"})).Err()
	fmt.Printf("%-34s %9.2f ms\n", "The first hook after that", time.Since(start).Seconds()*1000)
	return err
}

func (b *bench) companion() *process.Process {
	processes, _ := process.Processes()
	for _, p := range processes {
		if args, _ := p.CmdlineSlice(); slices.Contains(args, "companion") && slices.Contains(args, b.device.State()) {
			return p
		}
	}
	return nil
}

// cpuTime prefers Linux's count in nanoseconds: the usual one has steps of 10 ms,
// which is a third of the target.
func cpuTime(p *process.Process) (total time.Duration) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", p.Pid))
	for _, thread := range threads {
		stat, _ := os.ReadFile(thread)
		running, _, _ := strings.Cut(string(stat), " ")
		nanoseconds, _ := strconv.ParseInt(running, 10, 64)
		total += time.Duration(nanoseconds)
	}
	if times, err := p.Times(); total == 0 && err == nil {
		total = time.Duration((times.User + times.System) * float64(time.Second))
	}
	return total
}
