//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"halofy-agent/hosts"
	"halofy-agent/hosts/all"
	"halofy-agent/specs/bench/tour"
	"halofy-agent/specs/rig"
)

// recording is a hook that a host has sent.
type recording struct {
	hosts.Hook
	payload []byte
}

// recordings returns those beside a host's adapter that nothing objects to.
func recordings(host hosts.Host) (found []recording, err error) {
	adapter := path.Base(reflect.TypeOf(host).PkgPath())
	files, _ := filepath.Glob(filepath.Join("hosts", adapter, "testdata", "*", "hooks*.jsonl"))
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		for line := range bytes.Lines(text) {
			hook, err := host.Decode(hosts.Invocation{Payload: line})
			if err == nil && !bytes.Contains(line, []byte("destroy")) {
				found = append(found, recording{hook, line})
			}
		}
	}
	if len(found) == 0 {
		err = errors.New("it has no recordings; run this from the repository's root")
	}
	return found, err
}

// grown returns the payload with a text added to its longest content, or where it has none, in a field of its own.
func (r recording) grown(text string) []byte {
	var content, longest string
	for _, record := range r.Records {
		encoded, _ := json.Marshal(record.Event.Content) // it was decoded from JSON
		content += string(encoded)
	}
	var visit func(key, value gjson.Result) bool
	visit = func(key, value gjson.Result) bool {
		place := strings.Contains(strings.ToLower(key.Str), "path") || strings.HasPrefix(value.Str, "/")
		if value.Type == gjson.JSON {
			value.ForEach(visit)
		} else if len(value.Str) > 0 && len(value.Raw) > len(longest) && !place && strings.Contains(content, value.Raw) {
			longest = value.Raw
		}
		return true
	}
	visit(gjson.Result{}, gjson.ParseBytes(r.payload))
	if longest == "" {
		added, _ := json.Marshal(text)
		return slices.Concat([]byte(`{"unknown":`), added, []byte(","), r.payload[1:])
	}
	// To a shell it is a document, and no script.
	added, _ := json.Marshal(" <<'THE_END'\n" + text + "\nTHE_END")
	return bytes.Replace(r.payload, []byte(longest), slices.Concat([]byte(longest[:len(longest)-1]), added[1:]), 1)
}

// events times each hook of each host: as it was recorded, and with 100 KB more.
func (b *bench) events() error {
	text, err := sourceText(100e3)
	if err != nil {
		return err
	}
	device, err := b.deviceWithHosts("events")
	defer device.Kill()
	if err != nil {
		return err
	}
	columns := []column{{"as recorded", map[string]float64{}}, {"with 100 KB more", map[string]float64{}}}
	floors := make([][]float64, len(columns))
	for _, host := range all.Hosts() {
		found, err := recordings(host)
		if err != nil {
			return fmt.Errorf("%s: %w", host.Spec().Name, err)
		}
		byName := map[string]recording{}
		for _, r := range slices.Backward(found) {
			byName[r.Name] = r
		}
		for _, name := range slices.Sorted(maps.Keys(byName)) {
			for i, payload := range [][]byte{byName[name].payload, byName[name].grown(text[:100e3])} {
				took, floor, err := b.timeEvent(device, host, recording{byName[name].Hook, payload}, max(b.runs/100, 1))
				if err != nil {
					return fmt.Errorf("%s, %s: %w", host.Spec().Name, name, err)
				}
				if columns[i].medians[host.Spec().Name+" "+name] = took; floor > 0 {
					floors[i] = append(floors[i], floor)
				}
			}
		}
	}
	for i, c := range columns {
		c.medians[tour.Floor] = slices.Sorted(slices.Values(floors[i]))[len(floors[i])/2]
	}
	b.worstFirst("hook events", "an empty Go program", columns...)
	return b.verifyHosts(device)
}

// deviceWithHosts starts a device that has a stand-in for every host, and signs a person of that name in.
func (b *bench) deviceWithHosts(name string) (*rig.Device, error) {
	device := &rig.Device{Programs: b.device.Programs, Dir: filepath.Join(b.device.Dir, name)}
	claim, err := b.server.Claim(name+"@example.com", "acme/eng")
	if err = errors.Join(err, layOutHosts(device), device.Start()); err != nil {
		return device, err
	}
	return device, device.Agent("login", "--server", b.server.URL, "--claim", claim, "--consent", "all").Err()
}
