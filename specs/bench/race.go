//go:build unix

package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// runner is one command in a race, and its times.
type runner struct {
	argv  []string
	env   []string
	check func(stdout string, err error) error
	times []time.Duration
}

// race runs every runner once for each payload, in a shuffled order, so that
// whatever else the machine does falls on all of them alike. It times whole
// processes, from before the fork until the streams have closed.
func race(runs int, payload func(i int) string, runners ...*runner) error {
	const warmUp = 10
	order := slices.Clone(runners)
	shuffle := rand.New(rand.NewPCG(1, 2)).Shuffle
	for i := range warmUp + runs {
		input := payload(i)
		shuffle(len(order), func(a, b int) { order[a], order[b] = order[b], order[a] })
		for _, r := range order {
			var stdout bytes.Buffer
			cmd := exec.Command(r.argv[0], r.argv[1:]...)
			cmd.Env, cmd.Stdin, cmd.Stdout = r.env, strings.NewReader(input), &stdout
			start := time.Now()
			err := cmd.Run()
			if took := time.Since(start); i >= warmUp {
				r.times = append(r.times, took)
			}
			if err = r.check(stdout.String(), err); err != nil {
				return fmt.Errorf("%s: %w", r.argv[0], err)
			}
		}
	}
	return nil
}

// percentile is in milliseconds.
func (r *runner) percentile(p int) float64 {
	slices.Sort(r.times)
	return r.times[(len(r.times)-1)*p/100].Seconds() * 1000
}

// saying returns a check that a command succeeded and printed a text, or with "" nothing.
func saying(text string) func(string, error) error {
	return func(stdout string, err error) error {
		if err == nil && (!strings.Contains(stdout, text) || text == "" && stdout != "") {
			return fmt.Errorf("it answered %q", stdout)
		}
		return err
	}
}

// answer runs the command once more, and returns what it printed.
func (r *runner) answer(input string) string {
	cmd := exec.Command(r.argv[0], r.argv[1:]...)
	cmd.Env, cmd.Stdin = r.env, strings.NewReader(input)
	printed, _ := cmd.CombinedOutput() // a denial may be an exit code
	return strings.TrimSpace(string(printed))
}
