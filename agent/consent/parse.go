package consent

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"halofy-agent/protocol/event"
)

// Parse reads categories as people type them: "all", "none", or a list.
func Parse(text string) ([]event.Category, error) {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return r == ',' || r == ';' || unicode.IsSpace(r)
	})
	switch strings.Join(words, ",") {
	case "all":
		return event.Categories(), nil
	case "none":
		return []event.Category{}, nil
	case "":
		words = []string{""}
	}
	for _, word := range words {
		if !slices.Contains(event.Categories(), event.Category(word)) {
			return nil, fmt.Errorf("%q is not a category of consent; use all, none, or any of %s",
				word, Format(event.Categories()))
		}
	}
	return slices.DeleteFunc(event.Categories(), func(c event.Category) bool {
		return !slices.Contains(words, string(c))
	}), nil
}

// Format is the reverse of Parse.
func Format(categories []event.Category) string {
	if len(categories) == 0 {
		return "none"
	}
	words := make([]string, len(categories))
	for i, category := range categories {
		words[i] = string(category)
	}
	return strings.Join(words, ", ")
}
