package bundle

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"strings"

	"go.yaml.in/yaml/v3"

	"halofy-agent/protocol/input"
)

// The limits of a data.yaml. A data.json needs neither.
const (
	// maxYAMLKeys is for one mapping. OPA's parser compares each of its keys with all the others.
	maxYAMLKeys = 20_000
	// maxExpanded is the size with every alias written out.
	maxExpanded = 8 * MaxBytes
)

// CheckData refuses data that a device would misread, or take long or much memory to read. It is
// for publishing: a device loads whatever its server has signed. Data reports what else is invalid.
func (s Source) CheckData() error {
	for _, name := range s.names(isData) {
		if path.Ext(name) == ".json" {
			if err := checkJSON(s[name]); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			continue
		}
		var document yaml.Node
		if yaml.Unmarshal(s[name], &document) != nil {
			continue
		}
		if _, err := expanded(&document, map[*yaml.Node]int{}); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// checkJSON is needed because OPA reads as YAML what is not JSON, and so makes a comment part of the next key.
func checkJSON(text []byte) error {
	fault, invalid := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(json.RawMessage)))
	if !invalid || len(bytes.TrimSpace(text)) == 0 {
		return nil
	}
	return fmt.Errorf("line %d is not JSON: %w; take out comments and trailing commas, or write it as data.yaml",
		1+bytes.Count(text[:fault.Offset], []byte("\n")), fault)
}

// expanded returns a node's size. anchors has that of each anchor that has been passed.
func expanded(node *yaml.Node, anchors map[*yaml.Node]int) (int, error) {
	if node.Kind == yaml.MappingNode && len(node.Content) > 2*maxYAMLKeys {
		return 0, fmt.Errorf("the mapping at line %d is over the limit of %d keys; write it as data.json",
			node.Line, maxYAMLKeys)
	}
	// Such a line parses, as one word or at the wrong depth.
	if pasted := strings.Contains(":"+node.Value, ":"+input.NoBreakSpace); pasted && node.Style == 0 {
		return 0, fmt.Errorf("line %d has a no-break space; type its spaces again, or put the value in quotes", node.Line)
	}
	size := 1 + len(node.Value) + anchors[node.Alias]
	for _, child := range node.Content {
		more, err := expanded(child, anchors)
		if err != nil {
			return 0, err
		}
		if size += more; size > maxExpanded {
			return 0, fmt.Errorf("with its aliases written out it is over the limit of %d MiB; use fewer", maxExpanded>>20)
		}
	}
	if node.Anchor != "" {
		anchors[node] = size
	}
	return size, nil
}
