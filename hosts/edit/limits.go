package edit

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// The limits of a file of settings, besides MaxSize. Each value takes far more memory than its text, and an
// edit goes over each once for every table above it.
const (
	maxValues = 500_000
	maxDepth  = 256
)

// checkBreadth counts before anything is parsed, so it goes by what parts values, and keys in TOML.
func checkBreadth(name string, format Format, text string) error {
	values := strings.Count(text, ",")
	if format == TOML {
		values += strings.Count(text, ".")
	}
	if values > maxValues {
		return pastLimit("%s is over the limit of %d values.", name, maxValues)
	}
	return nil
}

func checkDepth(name string, tree map[string]any) error {
	if deeper(tree, maxDepth) {
		return pastLimit("%s is nested over the limit of %d deep.", name, maxDepth)
	}
	return nil
}

func deeper(value any, depth int) bool {
	children, _ := value.([]any)
	if table, ok := value.(map[string]any); ok {
		children = slices.Collect(maps.Values(table))
	}
	return slices.ContainsFunc(children, func(child any) bool { return depth == 0 || deeper(child, depth-1) })
}

func pastLimit(cause, name string, limit int) error {
	return &Obstacle{Cause: fmt.Sprintf(cause, name, limit), Remedy: "Shorten it. It was left as it is."}
}
