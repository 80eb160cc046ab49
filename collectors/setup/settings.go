package setup

import (
	"encoding/json"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"
)

const maxSettingsBytes = 256 << 10

// settings shares what the allowlist lets through, as JSON. A short name has no room for a path, an address or a
// command line.
func (f *folder) settings() {
	text, read := f.read(f.Settings, maxSettingsBytes)
	if !read {
		return
	}
	all, parsed := parse(f.Settings, text)
	if !parsed {
		f.miss(f.Settings, "malformed")
		return
	}
	short := regexp.MustCompile(`^[A-Za-z0-9][\w.\[\]-]{0,63}$`).MatchString
	allowed := map[string]any{}
	for _, key := range f.Values {
		switch value := lookUp(all, key).(type) {
		case bool, int64, float64:
			allowed[key] = value
		case string:
			if short(value) {
				allowed[key] = value
			}
		}
	}
	for _, key := range f.Names {
		if table, _ := lookUp(all, key).(map[string]any); len(table) > 0 {
			allowed[key] = slices.DeleteFunc(slices.Sorted(maps.Keys(table)), func(name string) bool { return !short(name) })
		}
	}
	shared, err := json.MarshalIndent(allowed, "", "  ")
	if err != nil { // TOML has numbers that JSON lacks
		f.miss(f.Settings, "malformed")
		return
	}
	f.add(f.Settings, "settings", string(shared)+"\n")
}

func parse(name string, text []byte) (settings map[string]any, parsed bool) {
	var err error
	if path.Ext(name) == ".toml" {
		err = toml.Unmarshal(text, &settings)
	} else if text, err = hujson.Standardize(text); err == nil {
		err = json.Unmarshal(text, &settings)
	}
	return settings, err == nil
}

func lookUp(value any, key string) any {
	for step := range strings.SplitSeq(key, ".") {
		table, _ := value.(map[string]any)
		value = table[step]
	}
	return value
}
