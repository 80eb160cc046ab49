// Package editorial makes what an administrator hands in fit to publish.
//
// Text gets one spelling, so that a file saved with a byte-order mark or with CRLF
// has the digest of a clean one. A skill must have the header that hosts look for.
// Whatever holds a secret is refused, since it would be copied to every device.
package editorial

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/goccy/go-yaml"

	"halofy-agent/policy/detect"
	"halofy-agent/protocol"
	"halofy-agent/protocol/input"
)

const (
	// maxDescription is the longest description of a skill that hosts take, in characters.
	maxDescription = 1024
	// maxHeader bounds the YAML that is parsed, in bytes.
	maxHeader = 8 << 10
	maxTitle  = 200
)

// Copy is an item that is fit to publish.
type Copy struct {
	protocol.Item
	Title, Body string
}

// Prepare checks a body, and returns it as it will be delivered. The item needs only its team, kind and name.
func Prepare(detector *detect.Detector, item protocol.Item, body string) (Copy, error) {
	c := Copy{Item: item, Body: Clean(body)}
	if item.Kind == protocol.Instructions && len(c.Body) == protocol.MaxInstruction+1 {
		c.Body = strings.TrimSuffix(c.Body, "\n") // which Clean may have added to a text that just fits
	}
	files := protocol.SkillBody{{Data: []byte(c.Body)}}
	var err error
	if item.Kind == protocol.Skill {
		if files, c.Title, err = prepareSkill(item.Name, body); err != nil {
			return c, fmt.Errorf("%s: %w", item, err)
		}
		c.Body = files.String()
	} else {
		c.Title = shorten(protocol.Heading(c.Body))
	}
	c.Digest, c.Size = protocol.Digest(c.Body), len(c.Body)
	if err := cmp.Or(c.Check(), c.CheckBody(c.Body)); err != nil {
		return c, err
	}
	var places []string
	for _, file := range files {
		places = append(places, secretsIn(detector, file)...)
	}
	if len(places) > 0 {
		return c, fmt.Errorf("%s holds a secret %s; remove it, or if it is only an example put %s in its line",
			item, strings.Join(places[:min(len(places), maxPlaces)], ", "), exampleMark)
	}
	return c, nil
}

// Clean returns text with no byte-order mark, with LF as its line end, and with one at its end.
func Clean(text string) string {
	text = input.LF(strings.TrimPrefix(text, "\ufeff"))
	return strings.TrimRight(text, " \t\r\n") + "\n"
}

// cleanEntry is Clean for a SKILL.md. Some hosts do not see a header if spaces follow its lines of ---.
func cleanEntry(text string) string {
	fences := regexp.MustCompile(`\A---[ \t]*\n((?s).*?)\n---[ \t]*\n`)
	return fences.ReplaceAllString(Clean(text), "---\n$1\n---\n")
}

func prepareSkill(name, body string) (protocol.SkillBody, string, error) {
	files, err := protocol.ParseSkill(body)
	if err != nil {
		return nil, "", err
	}
	slices.SortFunc(files, func(a, b protocol.SkillFile) int { return strings.Compare(a.Path, b.Path) })
	entry := &files[slices.IndexFunc(files, func(f protocol.SkillFile) bool { return f.Path == protocol.SkillEntry })]
	entry.Data, entry.Executable = []byte(cleanEntry(string(entry.Data))), false
	header, err := ReadHeader(string(entry.Data))
	if err == nil && header.Name != name {
		err = fmt.Errorf("its %s calls it %.80q", protocol.SkillEntry, header.Name)
	}
	return files, shorten(header.Description), err
}

// Header is what a skill says of itself, at the top of its SKILL.md.
type Header struct {
	Name        string `yaml:"name"`
	Description string `yaml:"description"`
}

// ReadHeader returns the header of a SKILL.md, and refuses one that some host would pass over in silence.
func ReadHeader(text string) (h Header, err error) {
	rest, opened := strings.CutPrefix(cleanEntry(text), "---\n")
	front, _, closed := strings.Cut(rest, "\n---\n")
	costly := input.CheckYAML(front[:min(len(front), maxHeader)])
	switch {
	case !utf8.ValidString(text) || strings.Contains(text, "\x00"):
		return h, errors.New("SKILL.md is not text in UTF-8")
	case !opened || !closed:
		return h, errors.New("SKILL.md does not start with a name and a description between two lines of ---")
	case len(front) > maxHeader:
		return h, fmt.Errorf("the header of SKILL.md is %w; move the rest below it", input.TooLarge(maxHeader))
	case costly != nil:
		return h, fmt.Errorf("the header of SKILL.md is %w; write its values out", costly)
	case yaml.Unmarshal([]byte(front), &h) != nil:
		return h, errors.New("the header of SKILL.md is not valid YAML (a description that holds a colon needs quotes)" +
			input.Pasted("\n"+front))
	case !protocol.IsSkillName(h.Name):
		return h, fmt.Errorf("the name %.80q in SKILL.md is not up to 64 small letters, digits and single hyphens", h.Name)
	case strings.TrimSpace(h.Description) == "" || utf8.RuneCountInString(h.Description) > maxDescription:
		return h, fmt.Errorf("SKILL.md needs a description of up to %d characters", maxDescription)
	}
	return h, nil
}

func shorten(text string) string {
	return fmt.Sprintf("%.*s", maxTitle, strings.Join(strings.Fields(strings.ReplaceAll(text, "\x00", "")), " "))
}
