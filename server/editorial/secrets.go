package editorial

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"halofy-agent/policy/detect"
	"halofy-agent/protocol"
)

const (
	// maxPlaces is how many secrets an error points to.
	maxPlaces = 5
	// exampleMark in a line says that what looks like a secret there is not one.
	exampleMark = "not-a-secret"
	// maxWord is the longest word in a stand-in. A longer run of letters may be random.
	maxWord = 12
)

// Decode returns the text of a file as it was saved. That is UTF-16 if it has the byte-order mark.
func Decode(data []byte) string {
	text, _, _ := transform.String(unicode.BOMOverride(encoding.Nop.NewDecoder()), string(data)) // neither can fail
	return text
}

// secretsIn says where a file has secrets, and never what they are. Personal data is none:
// a handbook names whom to call.
func secretsIn(detector *detect.Detector, file protocol.SkillFile) (places []string) {
	text := Decode(file.Data)
	for _, found := range detector.Find(text) {
		if found.Class != detect.Secret || len(places) == maxPlaces {
			continue
		}
		rest, _, _ := strings.Cut(text[found.End:], "\n")
		line := text[strings.LastIndexByte(text[:found.Start], '\n')+1 : found.End+len(rest)]
		harmless := strings.Contains(line, exampleMark) || strings.HasSuffix(found.Kind, "-client-id") ||
			standsIn(text[found.Start:found.End])
		if found.Kind == detect.Unsearched || !harmless {
			place := fmt.Sprintf("(%s) in line %d", found.Kind, 1+strings.Count(text[:found.Start], "\n"))
			if file.Path != "" {
				place += " of " + file.Path
			}
			places = append(places, place)
		}
	}
	return places
}

// standsIn reports whether a value is what manuals write in place of a secret, such as replace-me: plain
// words, one of which says so. Redaction can afford to take that for a secret, but here it would refuse a handbook.
func standsIn(value string) bool {
	words := strings.FieldsFunc(value, func(r rune) bool { return r == '-' || r == '_' })
	odd := func(word string) bool {
		return len(word) > maxWord || strings.Trim(word, "abcdefghijklmnopqrstuvwxyz") != ""
	}
	tells := func(word string) bool {
		return slices.Contains([]string{"replace", "optional", "token", "local", "xxx", "xxxx"}, word)
	}
	return !slices.ContainsFunc(words, odd) && slices.ContainsFunc(words, tells)
}
