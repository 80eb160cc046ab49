package input

import (
	"fmt"

	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/token"
)

// The limits of YAML that holds a few settings. Without them, a few KiB can take gigabytes to read.
const (
	maxYAMLDepth   = 100
	maxYAMLAliases = 16
)

// CheckYAML refuses a short text that would be costly to parse. It says nothing of whether it is valid.
func CheckYAML(text string) error {
	brackets, inLine, line, aliases := 0, 0, 0, 0
	for _, t := range lexer.Tokenize(text) {
		if t.Position.Line != line { // nesting by indentation takes too much text to matter
			line, inLine = t.Position.Line, 0
		}
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets = max(brackets-1, 0)
		case token.SequenceEntryType, token.MappingKeyType:
			inLine++
		case token.AliasType:
			aliases++
		default:
		}
		switch {
		case brackets+inLine > maxYAMLDepth:
			return fmt.Errorf("nested over the limit of %d deep", maxYAMLDepth)
		case aliases > maxYAMLAliases:
			return fmt.Errorf("over the limit of %d aliases", maxYAMLAliases)
		}
	}
	return nil
}
