package bundle

import (
	"bytes"
	"encoding/json"
	"fmt"

	"go.yaml.in/yaml/v3"
)

// Doubt is something in a Source that can be published, and is probably not what was meant.
type Doubt struct {
	File string // empty if it is of no one file
	Line int
	Text string
}

// Dropped returns the parts of the data files that OPA passes over in silence. Data reports what it cannot read.
func (s Source) Dropped() (doubts []Doubt) {
	for _, name := range s.names(isData) {
		text := s[name]
		repeated := func(key string, line int) {
			why := fmt.Sprintf("the key %.80q is repeated, and only its last value counts; join them", key)
			doubts = append(doubts, Doubt{name, line, why})
		}
		if json.Valid(text) {
			line, counted := 1, int64(0)
			tokens := json.NewDecoder(bytes.NewReader(text))
			tokens.UseNumber()
			repeatedInJSON(tokens, func(key string, offset int64) {
				line, counted = line+bytes.Count(text[counted:offset], []byte("\n")), offset
				repeated(key, line)
			})
			continue
		}
		documents := yaml.NewDecoder(bytes.NewReader(text))
		var document yaml.Node
		if documents.Decode(&document) != nil {
			continue
		}
		repeatedInYAML(&document, repeated)
		for documents.Decode(&document) == nil {
			if len(document.Content) > 0 && document.Content[0].ShortTag() != "!!null" {
				doubts = append(doubts, Doubt{name, document.Line, "only the first document counts; take out the line ---"})
				break
			}
		}
	}
	return doubts
}

func repeatedInYAML(node *yaml.Node, found func(key string, line int)) {
	seen := map[string]bool{}
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 0 && child.Kind == yaml.ScalarNode && child.ShortTag() != "!!merge" {
			if seen[child.Value] {
				found(child.Value, child.Line)
			}
			seen[child.Value] = true
		}
		repeatedInYAML(child, found)
	}
}

// repeatedInJSON reads one value, and reports whether it could.
func repeatedInJSON(tokens *json.Decoder, found func(key string, offset int64)) bool {
	start, err := tokens.Token()
	if start != json.Delim('{') && start != json.Delim('[') {
		return err == nil
	}
	for seen := map[string]bool{}; tokens.More(); {
		if start == json.Delim('{') {
			token, _ := tokens.Token() // the value fails too
			key, _ := token.(string)
			if seen[key] {
				found(key, tokens.InputOffset())
			}
			seen[key] = true
		}
		if !repeatedInJSON(tokens, found) {
			return false
		}
	}
	_, err = tokens.Token()
	return err == nil
}
