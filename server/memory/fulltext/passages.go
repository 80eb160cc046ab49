package fulltext

import (
	"strings"

	"halofy-agent/protocol/input"
)

const (
	// maxPassage is about 400 tokens, so that several fit in a result.
	maxPassage = 1600
	// minPassage keeps a heading with the text below it.
	minPassage = 200
)

// Passages cuts a Markdown document into parts that add up to it: before a heading
// where it can, else between paragraphs, lines or words.
func Passages(document string) (passages []string) {
	for document != "" {
		head := input.Clip(document, maxPassage)
		end := len(head)
		if at := strings.Index(head[min(minPassage, end):], "\n#"); at >= 0 {
			end = minPassage + at + 1
		} else if len(head) < len(document) {
			for _, gap := range []string{"\n\n", "\n", " "} {
				if at := strings.LastIndex(head, gap); at >= minPassage {
					end = at + len(gap)
					break
				}
			}
		}
		passages, document = append(passages, document[:end]), document[end:]
	}
	return passages
}
