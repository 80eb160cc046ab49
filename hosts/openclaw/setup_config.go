package openclaw

import (
	"maps"
	"path/filepath"
	"slices"

	"halofy-agent/hosts/edit"
)

const (
	includeKey = "$include"
	// maxIncludes is how many included files are read. It also ends a circle of them.
	maxIncludes = 100
)

// config is what openclaw.json, with the files that it includes, says of plugins.
type config struct {
	plugins edit.Tree
	// path and prefix are where our keys go. OpenClaw cannot save settings beside an
	// include, so they go into the included file if that is all of its section.
	path   string
	prefix []string

	reads int
}

func readConfig(profile string) (*config, error) {
	c := &config{path: filepath.Join(profile, "openclaw.json"), prefix: []string{"plugins"}}
	root, err := edit.Read(c.path, edit.JSON5)
	if err != nil {
		return nil, err
	}
	plugins, err := c.resolve(map[string]any(root), c.path, "plugins")
	if err != nil {
		return nil, err
	}
	c.plugins, _ = plugins.(map[string]any)
	if name, ok := root.Get("plugins", includeKey).(string); ok && len(root["plugins"].(map[string]any)) == 1 {
		if filepath.IsLocal(name) {
			c.path, c.prefix = filepath.Join(profile, name), nil
		}
	}
	return c, nil
}

func (c *config) key(names ...string) []string { return slices.Concat(c.prefix, names) }

func (c *config) list(name string) []any {
	list, _ := c.plugins.Get(name).([]any)
	return list
}

// resolve returns a value from a file with its includes merged in, or only the part at a key of it.
func (c *config) resolve(value any, file string, key ...string) (any, error) {
	object, ok := value.(map[string]any)
	if !ok {
		return value, nil
	}
	names, several := object[includeKey].([]any)
	if !several {
		names = []any{object[includeKey]}
	}
	var merged any
	for _, name := range names {
		if name, ok := name.(string); ok {
			part, err := c.include(name, file, key)
			if err != nil {
				return nil, err
			}
			merged = merge(merged, part)
		}
	}
	if len(key) > 0 {
		part, err := c.resolve(object[key[0]], file)
		return merge(merged, part), err
	}
	for name, child := range object {
		if name == includeKey {
			continue
		}
		part, err := c.resolve(child, file)
		if err != nil {
			return nil, err
		}
		merged = merge(merged, map[string]any{name: part})
	}
	return merged, nil
}

func (c *config) include(name, from string, key []string) (any, error) {
	if c.reads++; c.reads > maxIncludes {
		return nil, &edit.Obstacle{
			Cause: from + " includes itself, or too many other files.", Remedy: "Put its " + includeKey + " right.",
		}
	}
	if !filepath.IsAbs(name) {
		name = filepath.Join(filepath.Dir(from), name)
	}
	tree, err := edit.Read(name, edit.JSON5)
	if err != nil {
		return nil, err
	}
	return c.resolve(map[string]any(tree), name, key...)
}

// merge does as OpenClaw does: objects are merged, lists are joined, and else the later value wins.
func merge(earlier, later any) any {
	switch later := later.(type) {
	case nil:
		return earlier
	case []any:
		list, _ := earlier.([]any)
		return slices.Concat(list, later)
	case map[string]any:
		merged := map[string]any{}
		if object, ok := earlier.(map[string]any); ok {
			maps.Copy(merged, object)
		}
		for name, value := range later {
			merged[name] = merge(merged[name], value)
		}
		return merged
	}
	return later
}
