package edit

import (
	"cmp"
	"strings"

	"halofy-agent/protocol"
)

// A section comes first in its file. Hosts and people add their notes at the end, and
// so never inside it. Its first line has the digest of the rest, which shows an edit
// even without the ledger.
const (
	sectionBegin = protocol.MarkerPrefix + "begin "
	sectionNote  = " (from your organization; write your own text below its end) -->"
	sectionEnd   = protocol.MarkerPrefix + "end -->"
)

// sectioned is a file of text, around our section.
type sectioned struct {
	before, ours, after string // ours is empty if it has none
	edited              bool
}

func sectionText(content string) string {
	content = strings.TrimRight(strings.ReplaceAll(content, "\r\n", "\n"), "\n") + "\n"
	return sectionBegin + protocol.Digest(trimLines(content))[:16] + sectionNote + "\n" + content + sectionEnd + "\n\n"
}

func cutSection(path, text string) (s sectioned, err error) {
	if strings.ContainsRune(text, 0) {
		return s, &Obstacle{Cause: path + " is not text in UTF-8.", Remedy: "Save it as UTF-8. It was left as it is."}
	}
	begin, end := strings.Index(text, sectionBegin), strings.Index(text, sectionEnd)
	switch markers := strings.Count(text, protocol.MarkerPrefix); {
	case markers == 0:
		s.after = strings.TrimPrefix(text, byteOrderMark)
		s.before = text[:len(text)-len(s.after)]
		return s, nil
	case markers != 2 || begin < 0 || end < begin:
		return s, &Obstacle{
			Cause:  "In " + path + ", the lines that mark Halofy's section are damaged or repeated.",
			Remedy: "Delete the section with those lines, then run: halofy-agent sync",
		}
	}
	s.before, s.after = text[:begin], text[end+len(sectionEnd):]
	for range 2 { // the marker's own line end, and the empty line after it
		if rest, found := strings.CutPrefix(strings.TrimPrefix(s.after, "\r"), "\n"); found {
			s.after = rest
		}
	}
	s.ours = text[begin : len(text)-len(s.after)]
	_, content, _ := strings.Cut(text[begin:end], "\n")
	s.edited = !sameSection(s.ours, sectionText(content))
	return s, nil
}

func sameSection(a, b string) bool { return trimLines(a) == trimLines(b) }

// trimLines leaves out what editors change unasked when they save: line ends, the spaces before them, and empty lines.
func trimLines(text string) string {
	var trimmed strings.Builder
	for line := range strings.Lines(text) {
		if line = strings.TrimRight(line, " \t\r\n"); line != "" {
			trimmed.WriteString(line + "\n")
		}
	}
	return trimmed.String()
}

func (s *step) editSection(owner string, file File, wanted bool) ([]claim, error) {
	text, err := cutSection(file.Path, s.old.text)
	if err != nil {
		return nil, err
	}
	if text.edited && !s.forced {
		return nil, editedBySomeone("Halofy's section of " + file.Path)
	}
	if len(s.before.Claims) == 0 && text.ours != "" && text.before+text.after == "" {
		s.after.Created = true // the ledger has forgotten it
	}
	s.after.Created = s.after.Created && !s.old.linked
	var claims []claim
	switch ours := sectionText(file.Content); {
	case !wanted:
		text.ours = ""
	case !sameSection(text.ours, ours) && strings.Contains(cmp.Or(text.after, text.before), "\r\n"):
		text.ours = strings.ReplaceAll(ours, "\n", "\r\n")
	case !sameSection(text.ours, ours):
		text.ours = ours
	}
	if wanted {
		claims = []claim{{Owner: owner}}
	}
	s.text = text.before + text.ours + text.after
	s.gone, s.backUp, s.undoes = s.after.Created && s.text == "", text.before+text.after != "", text.edited
	return claims, nil
}

// Personal returns the text of a file without our section. A file that is absent has none.
func Personal(path string) (string, error) {
	file, err := readFile(path)
	if err != nil {
		return "", err
	}
	text, err := cutSection(path, file.text)
	return strings.TrimPrefix(text.before, byteOrderMark) + text.after, err
}

// Size returns how many bytes a file of text will have once it is applied.
func (f File) Size() (int, error) {
	if f.Format != Section {
		return len(f.Content), nil
	}
	old, err := readFile(f.Path)
	if err != nil {
		return 0, err
	}
	s := step{old: old, forced: true}
	_, err = s.editSection("", f, true)
	return len(s.text), err
}
