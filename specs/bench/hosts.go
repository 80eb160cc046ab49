//go:build unix

package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"halofy-agent/agent/ipc"
	"halofy-agent/hosts"
	"halofy-agent/hosts/all"
	"halofy-agent/protocol/event"
	"halofy-agent/specs/rig"
)

// hosts times a tool call of every host, on a device of its own that has them all.
func (b *bench) hosts() error {
	device, err := b.deviceWithHosts("hosts")
	defer device.Kill()
	if err != nil {
		return err
	}

	fmt.Printf("\n%-34s %6s %10s %10s %8s  %s\n",
		"An allowed tool call, by host", "runs", "empty", "median", "", "target")
	for _, host := range all.Hosts() {
		if err := b.timeHost(device, host); err != nil {
			return fmt.Errorf("%s: %w", host.Spec().Name, err)
		}
	}
	if err := b.verifyHosts(device); err != nil {
		return err
	}
	doctor := &runner{
		argv: []string{device.Programs.Path("halofy-agent"), "doctor"}, env: device.Env(), check: saying("Nothing failed"),
	}
	if err := race(20, func(int) string { return "" }, doctor); err != nil {
		return err
	}
	fmt.Printf("%-34s %6d %10s %7.2f ms %8s  300 ms\n",
		"doctor, with every host", len(doctor.times), "", doctor.percentile(50), "")
	return nil
}

// layOutHosts puts a stand-in for each host's program where npm would. One with no
// package is in no known layout, which is the slow case: it has to be asked for its version.
func layOutHosts(device *rig.Device) (err error) {
	write := func(file, text string) {
		err = errors.Join(err, os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte(text), 0o700))
	}
	write(device.Home("bin", ".keep"), "")
	for _, host := range all.Hosts() {
		program := host.Spec().Program
		version, folder := append(host.Spec().Reviewed, "1.0.0")[0], device.Home("lib", "node_modules", program.Package)
		write(filepath.Join(folder, "package.json"), `{"version": "`+version+`"}`)
		write(filepath.Join(folder, program.Command), "#!/bin/sh\necho "+version+"\n")
		err = errors.Join(err, os.Symlink(filepath.Join(folder, program.Command), device.Home("bin", program.Command)))
	}
	return err
}

// timeHost times the first shell command among a host's recordings, or else the last tool call.
func (b *bench) timeHost(device *rig.Device, host hosts.Host) error {
	calls, err := recordings(host)
	if calls = slices.DeleteFunc(calls, func(r recording) bool { return r.Call == nil }); len(calls) == 0 {
		return cmp.Or(err, errors.New("it has no recording of a tool call"))
	}
	call, runs := calls[len(calls)-1], max(b.runs/8, 1)
	if i := slices.IndexFunc(calls, func(r recording) bool { return r.Call.Kind == event.Shell }); i >= 0 {
		call = calls[i]
	}
	took, floor, err := b.timeEvent(device, host, call, runs)
	if title := host.Spec().Title; floor == 0 {
		fmt.Printf("%-34s %6d %10s %7.2f ms %8s  1 ms\n", title+", plugin", runs, "", took, "")
	} else {
		fmt.Printf("%-34s %6d %7.2f ms %7.2f ms %7.2fx  1.5x\n", title+", whole hook process", runs,
			floor, took, took/floor)
	}
	return err
}

// timeEvent returns the medians of a hook and of its floor, in milliseconds.
// A plugin starts no process, and has no floor.
func (b *bench) timeEvent(device *rig.Device, host hosts.Host, r recording, runs int) (took, floor float64, err error) {
	spec, place := host.Spec(), ipc.Place{Home: device.State()}
	target := hosts.Target{
		Home: device.Home(), Profile: spec.Profile(hosts.Env{Home: device.Home()}),
		Hook: place.Command(spec.Name, ipc.AccountEntry), Service: hosts.Service{Socket: place.Socket(), Hold: place.Hold()},
	}
	target.Hook[0] = device.Programs.Path("halofy-hook")
	files, err := host.Plan(target)
	if err != nil {
		return 0, 0, err
	}
	if timer := pluginTimer(spec, target, files); timer != nil {
		took, err := timePlugin(timer, device.Env(), r.Name, r.payload, runs)
		return took.Seconds() * 1000, 0, err
	}
	silence := host.Answer(r.Hook, hosts.Verdict{Outcome: event.Allow})
	empty := &runner{argv: []string{b.floor}, env: device.Env(), check: saying("")}
	ours := &runner{argv: append(target.Hook, r.Name), env: device.Env(), check: saying(string(silence.Stdout))}
	if err := race(runs, func(int) string { return string(r.payload) }, empty, ours); err != nil {
		return 0, 0, err
	}
	return ours.percentile(50), empty.percentile(50), nil
}

// verifyHosts checks that each host was found, and that what was timed reached the archive.
func (b *bench) verifyHosts(device *rig.Device) error {
	listed := device.Agent("hosts", "--json")
	if err := errors.Join(listed.Err(), device.Agent("sync").Err()); err != nil {
		return err
	}
	events, err := b.server.Events()
	for _, name := range all.Names() {
		state := gjson.Get(listed.Stdout, `hosts.#(name=="`+name+`").installations.0.hooks.state`).Str
		archived := slices.ContainsFunc(events, func(e rig.Archived) bool {
			return e.Person == filepath.Base(device.Dir)+"@example.com" && e.Host == name && e.Type == event.ToolCall
		})
		if state != string(hosts.Configured) || !archived {
			err = errors.Join(err, fmt.Errorf("%s is not connected, or its calls are not in the archive", name))
		}
	}
	return err
}
