package protocol

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// SkillEntry is the file that makes a folder a skill.
	SkillEntry = "SKILL.md"
	// SkillSeal is the file that the agent adds to a skill's folder, to show that it is Halofy's.
	SkillSeal = ".halofy"
	// KnowledgeSkill is the skill as which knowledge is delivered. No published skill has its name.
	KnowledgeSkill = "halofy-knowledge"
	// MarkerPrefix starts the lines that enclose our section of a person's file, so no instruction may hold it.
	MarkerPrefix = "<!-- halofy:"
	// MaxSkillFiles is the most files in one skill.
	MaxSkillFiles = 200
	// maxPath keeps a file of a skill within what Windows can open, below a usual home.
	maxPath = 160
	// maxDocumentName is the longest name of a document. It is never a path on a device, so it need not be Portable.
	maxDocumentName = 1024
)

// SkillBody is a skill's files, in the order of their paths. As a body it is JSON.
type SkillBody []SkillFile

// SkillFile is one file of a skill.
type SkillFile struct {
	Path       string `json:"path"` // within the skill's folder, with slashes
	Data       []byte `json:"data"`
	Executable bool   `json:"executable,omitempty"`
}

// String returns the body.
func (s SkillBody) String() string {
	body, _ := json.Marshal(s) // it holds nothing that JSON cannot
	return string(body)
}

// ParseSkill reads a skill's body, and refuses one that could not be written as it is on every system.
func ParseSkill(body string) (files SkillBody, err error) {
	if err := json.Unmarshal([]byte(body), &files); err != nil {
		return nil, fmt.Errorf("it is not a list of files: %w", err)
	}
	if len(files) > MaxSkillFiles {
		return nil, fmt.Errorf("it has %d files, and the limit is %d", len(files), MaxSkillFiles)
	}
	taken := map[string]bool{}
	for _, file := range files {
		folded := strings.ToLower(file.Path)
		switch {
		case !Portable(file.Path):
			return nil, fmt.Errorf("the path %.200q leaves its folder, or is not valid on every system", file.Path)
		case strings.HasPrefix(folded, SkillSeal):
			return nil, fmt.Errorf("the name %s is Halofy's own", SkillSeal)
		case taken[folded]:
			return nil, fmt.Errorf("it has two files named %q, which some systems cannot tell apart", file.Path)
		}
		taken[folded] = true
	}
	for _, file := range files {
		for folder := path.Dir(strings.ToLower(file.Path)); folder != "."; folder = path.Dir(folder) {
			if taken[folder] {
				return nil, fmt.Errorf("%q is both a file and a folder", folder)
			}
		}
	}
	if !slices.ContainsFunc(files, func(f SkillFile) bool { return f.Path == SkillEntry }) {
		return nil, fmt.Errorf("it has no %s", SkillEntry)
	}
	return files, nil
}

// Portable reports whether a path with slashes stays inside its folder, and means the same on every system.
func Portable(name string) bool {
	return fs.ValidPath(name) && name != "." && len(name) <= maxPath &&
		!slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool {
			return strings.ContainsAny(part, `\:*?"<>|`) || strings.ContainsFunc(part, unicode.IsControl) ||
				strings.TrimRight(part, ". ") != part || isDevice(part)
		})
}

// isDevice reports whether Windows would open a device for a file's name.
func isDevice(name string) bool {
	stem, _, _ := strings.Cut(strings.ToLower(name), ".")
	if len(stem) == 4 && unicode.IsDigit(rune(stem[3])) {
		return stem[:3] == "com" || stem[:3] == "lpt"
	}
	return slices.Contains([]string{"con", "prn", "aux", "nul"}, stem)
}

// IsSkillName reports whether every host takes a name: up to 64 small letters, digits and single hyphens.
func IsSkillName(name string) bool {
	stray := func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '-' }
	return len(name) <= 64 && !strings.ContainsFunc(name, stray) && !slices.Contains(strings.Split(name, "-"), "") &&
		!isDevice(name)
}

// Check verifies an item's kind, name and size.
func (i Item) Check() error {
	var named bool
	var limit int
	switch i.Kind {
	case Instructions:
		named, limit = i.Name == string(Instructions), MaxInstruction
	case Skill:
		named, limit = IsSkillName(i.Name) && i.Name != KnowledgeSkill, MaxSkill
	case Knowledge:
		named = fs.ValidPath(i.Name) && len(i.Name) <= maxDocumentName && !strings.ContainsFunc(i.Name, unicode.IsControl)
		limit = MaxKnowledge
	default:
		return fmt.Errorf("%.80q is not a kind of content", i.Kind)
	}
	switch {
	case !named:
		return fmt.Errorf("%.200q is not a valid name for %s", i.Name, i.Kind)
	case i.Size < 0 || i.Size > limit:
		return fmt.Errorf("%s has %d bytes, and the limit is %d KiB", i, i.Size, limit>>10)
	case len(i.Digest) != 64 || strings.Trim(i.Digest, "0123456789abcdef") != "":
		return fmt.Errorf("%s has no valid digest", i)
	}
	return nil
}

// CheckBody verifies that a body is the item's, and is fit to be delivered.
func (i Item) CheckBody(body string) error {
	switch {
	case len(body) != i.Size || Digest(body) != i.Digest:
		return fmt.Errorf("%s does not match its digest", i)
	case !utf8.ValidString(body) || strings.ContainsRune(body, 0):
		return fmt.Errorf("%s is not text in UTF-8", i)
	case strings.TrimSpace(body) == "":
		return fmt.Errorf("%s is empty", i)
	case i.Kind == Instructions && strings.Contains(body, MarkerPrefix):
		return fmt.Errorf("%s holds %q, which marks Halofy's section of a file", i, MarkerPrefix)
	case i.Kind == Skill:
		if _, err := ParseSkill(body); err != nil {
			return fmt.Errorf("%s: %w", i, err)
		}
	}
	return nil
}

// Heading returns the text of a document's first heading, or "" if it has none.
func Heading(text string) string {
	for line := range strings.Lines(text) {
		if title := strings.TrimLeft(line, "#"); title != line && strings.HasPrefix(title, " ") {
			return strings.TrimSpace(title)
		}
	}
	return ""
}

// String names the item in a sentence.
func (i Item) String() string {
	switch i.Kind {
	case Skill:
		return "the skill " + i.Name
	case Knowledge:
		return "the document " + i.Name
	}
	return "the text of the instructions for " + i.Team
}
