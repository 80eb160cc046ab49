//go:build unix

package main

import (
	"maps"
	"slices"

	"halofy-agent/specs/formats"
	"halofy-agent/specs/rig"
)

// questions has commands of halofyctl, each with the fields of its answer that depend on the day or the release.
func questions() map[string][]string {
	return map[string][]string{
		"people list":                           nil,
		"teams list":                            nil,
		"roles list":                            nil,
		"groups list":                           nil,
		"tokens list":                           nil,
		"keys list":                             nil,
		"devices list":                          {"findings"},
		"devices tokens":                        nil,
		"policy history":                        nil,
		"switches list":                         nil,
		"grants list --all":                     nil,
		"budget list":                           {"micros", "raises", "reserved", "resets", "spent"},
		"prices list --model acme-coder":        {"retrieved", "source"},
		"usage --by person,model":               nil,
		"subscriptions":                         nil,
		"instructions show --team acme/eng":     nil,
		"skills list --team acme/eng":           nil,
		"knowledge list --team acme/eng":        nil,
		"memory list":                           nil,
		"setup show " + formats.Ada:             nil,
		"events export --person " + formats.Ada: nil,
		"conversations list":                    nil,
		"conversations search lighthouse":       nil,
		"decisions list":                        nil,
		"retention show":                        nil,
		"holds list":                            {"placed"},
		"erasures list":                         {"certificate", "mentions", "rows", "time"},
		"sinks list":                            {"failures", "problem", "waiting_since"},
	}
}

// answers returns what a server says that it will say on any later day.
func answers(server *rig.Server) formats.Answers {
	check(server.Start())
	defer server.Stop()
	all := must(formats.Ask(server, slices.Sorted(maps.Keys(questions()))))
	for question, passing := range questions() {
		without(all[question], passing)
	}
	return all
}

func without(value any, names []string) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			without(item, names)
		}
	case map[string]any:
		for name, member := range value {
			if without(member, names); slices.Contains(names, name) {
				delete(value, name)
			}
		}
	}
}
