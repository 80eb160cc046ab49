//go:build unix

package main

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"halofy-agent/hosts"
	"halofy-agent/hosts/edit"
	"halofy-agent/hosts/plugin"
)

// Each timer puts an event to a plugin's relay a number of times, and prints the median in nanoseconds.
const (
	jsTimer = `
const [name, payload, runs] = process.argv.slice(-3);
const [fields, times] = [JSON.parse(payload), []];
while (times.length < Number(runs)) {
  const start = process.hrtime.bigint();
  if (await relay(name, fields)) throw new Error("it was not allowed");
  times.push(Number(process.hrtime.bigint() - start));
}
console.log(String(times.sort((a, b) => a - b)[times.length >> 1]));
`
	pythonTimer = `
import json, os, runpy, statistics, sys, time
module, name, payload, runs = sys.argv[1:]
with open(os.path.join(os.path.dirname(module), "settings.json")) as settings:
    relay = runpy.run_path(module)["Relay"](json.load(settings))
fields, times = json.loads(payload), []
for _ in range(int(runs)):
    start = time.perf_counter_ns()
    assert not relay.ask(name, fields), "it was not allowed"
    times.append(time.perf_counter_ns() - start)
print(statistics.median_low(times))
`
)

// pluginTimer returns the timer of the plugin among a host's files, or nil if it has none.
func pluginTimer(spec hosts.Spec, target hosts.Target, files []edit.File) *exec.Cmd {
	for _, file := range files {
		switch {
		case strings.Contains(file.Content, "const relaySettings"):
			return exec.Command("node", "--input-type=module", "--eval", plugin.JS(spec, target, jsTimer))
		case filepath.Ext(file.Path) == ".py":
			return exec.Command("python3", "-c", pythonTimer, file.Path)
		}
	}
	return nil
}

func timePlugin(timer *exec.Cmd, env []string, name string, payload []byte, runs int) (time.Duration, error) {
	timer.Args = append(timer.Args, name, string(payload), strconv.Itoa(runs))
	// An interpreter may be a shim.
	timer.Env, timer.Stderr = slices.Concat(env, []string{"PATH=" + os.Getenv("PATH")}), os.Stderr
	printed, err := timer.Output()
	nanoseconds, unreadable := strconv.Atoi(strings.TrimSpace(string(printed)))
	return time.Duration(nanoseconds), cmp.Or(err, unreadable)
}
