package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"halofy-agent/agent/uplink"
)

// Source is one place that settings come from.
type Source interface {
	// Read returns its settings. One that is not there has none.
	Read() (Settings, error)
	// Protect keeps other accounts from reading it.
	Protect() error
}

// given is what the service was started with.
type given Settings

func (g given) Read() (Settings, error) { return Settings(g), nil }

func (given) Protect() error { return nil }

// named gives a source's values their proper names. Its errors quote no value.
func named(source string, values map[string]string) (Settings, error) {
	settings := Settings{}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		i := slices.IndexFunc(Names(), func(name string) bool { return letters(name) == letters(key) })
		if i < 0 {
			return nil, fmt.Errorf("%s: %.24q is not a setting; they are %s",
				source, uplink.MaskTokens(key), strings.Join(Names(), ", "))
		}
		name := Names()[i]
		if _, twice := settings[name]; twice {
			return nil, fmt.Errorf("%s sets %s twice; remove one", source, name)
		}
		settings[name] = Setting{values[key], source}
	}
	return settings, nil
}

// letters makes enroll_token, Enroll-Token and EnrollToken the same.
func letters(name string) string {
	return strings.ToLower(strings.Join(strings.FieldsFunc(name, func(r rune) bool {
		return r == '_' || r == '-' || r == ' '
	}), ""))
}

func notText(source, key string) error {
	return fmt.Errorf("%s: %.24q is not text; give it as a string", source, uplink.MaskTokens(key))
}
