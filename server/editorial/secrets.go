package editorial

import (
	"fmt"
	"strings"

	"halofy-agent/policy/detect"
	"halofy-agent/protocol"
	"halofy-agent/protocol/input"
)

const (
	// maxPlaces is how many secrets an error points to.
	maxPlaces = 5
	// maxName is how far before a value its name is looked for.
	maxName = 64
	// exampleMark in a line says that what looks like a secret there is not one.
	exampleMark = "not-a-secret"
)

// secretsIn says where a file has secrets, and never what they are. Personal data is none:
// a handbook names whom to call.
func secretsIn(detector *detect.Detector, file protocol.SkillFile) (places []string) {
	text := string(input.Decode(file.Data))
	for _, found := range detector.Find(text) {
		if found.Class != detect.Secret || len(places) == maxPlaces {
			continue
		}
		rest, _, _ := strings.Cut(text[found.End:], "\n")
		start := strings.LastIndexByte(text[:found.Start], '\n') + 1
		line, before := text[start:found.End+len(rest)], text[max(start, found.Start-maxName):found.Start]
		harmless := strings.Contains(line, exampleMark) || strings.HasSuffix(found.Kind, "-client-id") ||
			standsIn(found.Kind, before, text[found.Start:found.End])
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
