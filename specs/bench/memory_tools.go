//go:build unix

package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"regexp"

	"halofy-agent/protocol/memory"
	"halofy-agent/specs/bench/tour"
	"halofy-agent/specs/rig"
)

// timeTools returns the median of every tool that the proxy lists. Each round writes a memory, and then forgets it.
func timeTools(proxy rig.Proxy) (map[string]float64, error) {
	ctx, idOf := context.Background(), regexp.MustCompile(`mem_\w{8,}`)
	listed, err := proxy.ListTools(ctx, nil)
	if err != nil {
		return nil, err
	}
	var times tour.Times
	for range 20 {
		var id string
		call := func(tool string, arguments rig.Fields) {
			if err == nil {
				err = times.Time(tool, "", func() error {
					answer, err := proxy.Call(tool, arguments)
					if tool == memory.Write {
						id = idOf.FindString(answer)
					}
					return err
				})
			}
		}
		call(memory.Write, rig.Fields{"scope": "team", "content": "The 1th and the 2th deploy by " + rand.Text()})
		arguments := map[string]rig.Fields{
			memory.Read: {"id": id}, memory.Search: {"query": "deploy the 1th"},
			memory.Assemble: {"taskHint": "deploy the 1th"},
		}
		for _, tool := range listed.Tools {
			if tool.Annotations.ReadOnlyHint {
				call(tool.Name, arguments[tool.Name])
			}
		}
		call(memory.Forget, rig.Fields{"kind": "memory", "value": id})
		if err == nil {
			err = times.Time(tour.Floor, "", func() error { return proxy.Ping(ctx, nil) })
		}
	}
	medians := times.Medians()
	for _, tool := range listed.Tools {
		if err == nil && medians[tool.Name] == 0 {
			err = fmt.Errorf("the tool %s was not timed", tool.Name)
		}
	}
	return medians, err
}
