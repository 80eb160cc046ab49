package editorial_test

import (
	"testing"

	"halofy-agent/protocol"
	"halofy-agent/server/editorial"
)

// A skill's header reads the same once the text is cleaned, and is one that every host takes.
func FuzzReadHeader(f *testing.F) {
	f.Add("\ufeff---\r\nname: release\r\ndescription: >\r\n  Cut a\r\n  release.\r\n---\r\nText")
	f.Add("---\nname: &a a\ndescription: *a\nmore: {b: [c]}\n---")
	f.Add("---\nname: a\ndescription: b: c\n---\n")
	f.Fuzz(func(t *testing.T, text string) {
		h, err := editorial.ReadHeader(text)
		if err != nil {
			return
		}
		again, err := editorial.ReadHeader(editorial.Clean(text))
		if again != h || !protocol.IsSkillName(h.Name) || h.Description == "" {
			t.Fatalf("%+v reads back as %+v, %v", h, again, err)
		}
	})
}
