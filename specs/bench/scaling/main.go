//go:build unix

// Command scaling is the part scaling of `make bench`. It gives each input whose cost could
// grow badly to the code that reads it, at one size and at ten times that, and prints by how
// much processor time and allocated memory grew. Each has a usual shape, and some awkward ones.
// One that grows badly only when it is large is also measured "as usual", from the size that people have.
package main

import (
	"context"
	"flag"
	"fmt"
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"
)

// steep is the growth that is marked. Sorting and the processor's caches take a linear job somewhat past ten.
const steep = 20

// subject is an input. prepare makes one of size n, and returns the work to measure.
type subject struct {
	name    string
	n       int
	prepare func(n int) func() error
}

// scene is what the subjects share.
type scene struct {
	ctx context.Context
	dir string
}

func main() {
	only := flag.String("only", "", "measure only the inputs whose name has this text")
	flag.Parse()
	if err := run(*only); err != nil {
		fmt.Fprintln(os.Stderr, "scaling:", err)
		os.Exit(1)
	}
}

func run(only string) error {
	dir, err := os.MkdirTemp("", "halofy-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	s := scene{context.Background(), dir}
	server := s.serve()
	defer server.close()

	fmt.Printf("\n%-48s %8s %11s %10s %7s %7s\n", "Ten times the input", "from", "costs", "allocates", "time", "memory")
	for _, c := range slices.Concat(s.hooks(), s.requests(), s.files(), s.policies(), server.subjects()) {
		if !strings.Contains(c.name, only) {
			continue
		}
		one, err := measure(c.prepare(c.n))
		var ten cost
		if err == nil {
			ten, err = measure(c.prepare(10 * c.n))
		}
		if err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
		slower, larger, mark := ten.seconds/one.seconds, ten.bytes/max(one.bytes, 1<<10), ""
		if max(slower, larger) > steep {
			mark = "  worse than linear"
		}
		fmt.Printf("%-48s %8d %8.2f ms %6.0f KiB %6.1fx %6.1fx%s\n",
			c.name, c.n, one.seconds*1000, one.bytes/1024, slower, larger, mark)
	}
	return nil
}

type cost struct{ seconds, bytes float64 }

// measure returns the least of some runs. The collector is held off, or only the larger would pay for it.
func measure(work func() error) (cost, error) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(2 << 30))
	runtime.GC()
	least := cost{math.Inf(1), math.Inf(1)}
	for run, start := 0, spent(); run < 2 || run < 10 && spent().seconds-start.seconds < 0.1; run++ {
		before := spent()
		if err := work(); err != nil {
			return least, err
		}
		after := spent()
		least = cost{min(least.seconds, after.seconds-before.seconds), min(least.bytes, after.bytes-before.bytes)}
	}
	return least, nil
}

func spent() cost {
	var usage syscall.Rusage
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return cost{time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds(), float64(memory.TotalAlloc)}
}

// numbered joins n copies of a text, in which each # is the copy's number.
func numbered(n int, text string) string {
	var all strings.Builder
	for i := range n {
		all.WriteString(nth(i, text))
	}
	return all.String()
}

func nth(i int, text string) string { return strings.ReplaceAll(text, "#", fmt.Sprint(i)) }

// must is for what only sets the scene.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
