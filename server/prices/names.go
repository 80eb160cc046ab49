package prices

import (
	"regexp"
	"slices"
	"strings"
)

// wrappings are taken off a model's name one after another. What the groups match is kept.
var wrappings = []*regexp.Regexp{
	// claude-opus-5-5[1m]
	regexp.MustCompile(`\[\d+[km]\]$`),
	// openrouter/anthropic/claude-opus-5-5, or a resource's name on Vertex or Bedrock
	regexp.MustCompile(`^.*/`),
	// us.anthropic.claude-opus-4-5-20251101-v1:0
	regexp.MustCompile(`^(?:[a-z-]+\.)?(?:anthropic|openai)\.(.+?)(?:-v\d+(?::\d+)?|-\d+:\d+)?$`),
	// claude-3-5-sonnet-v2@20241022
	regexp.MustCompile(`(?:-v\d)?@(?:20\d{6}|default|latest)$`),
	// claude-opus-4-5-20251101, gpt-5.5-2026-04-23
	regexp.MustCompile(`-20\d\d(?:[01]\d[0-3]\d|-[01]\d-[0-3]\d)$`),
}

// Names returns the names under which a reported model may have a price, the
// most exact first.
func Names(model string) []string {
	names := []string{strings.ToLower(strings.TrimSpace(model))}
	for _, wrapping := range wrappings {
		names = append(names, wrapping.ReplaceAllString(names[len(names)-1], "$1"))
	}
	return slices.Compact(names)
}
