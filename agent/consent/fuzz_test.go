package consent_test

import (
	"slices"
	"strings"
	"testing"

	"halofy-agent/agent/consent"
)

// Nothing is consented to that was not typed, and a list reads back as it is shown.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{"all", " None ", "tools, PROMPTS;usage\r\n", "all,tools", ",", "prompt"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		categories, err := consent.Parse(text)
		if err != nil {
			return
		}
		for _, category := range categories {
			if typed := strings.ToLower(text); !strings.Contains(typed, string(category)) && !strings.Contains(typed, "all") {
				t.Fatalf("it gives %s", category)
			}
		}
		if again, err := consent.Parse(consent.Format(categories)); err != nil || !slices.Equal(again, categories) {
			t.Fatalf("%q reads back as %q, %v", categories, again, err)
		}
	})
}
