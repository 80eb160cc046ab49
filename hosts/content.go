package hosts

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"halofy-agent/hosts/edit"
)

// Loader is a Host that loads instructions and skills from an account's files.
type Loader interface {
	Loading() Loading
}

// Loading says where a host looks for them. A path has slashes, and is below the profile
// unless it starts with "~/".
type Loading struct {
	// Rules is a file of ours alone that the host loads, and Header is what that has to start with.
	Rules  string `json:"rules,omitempty"`
	Header string `json:"-"`
	// Sections are for a host that has no such file. It loads only the first of them that it
	// finds, so our section goes into the first that has text of the person's, or else the last.
	Sections []string `json:"sections,omitempty"`
	// Seeded means that the host fills that file itself if it is absent or empty, which a section would prevent.
	Seeded bool `json:"seeded,omitempty"`
	// Ceiling is how many bytes of the file the host loads, or 0 if it is not known to cut any.
	Ceiling int `json:"ceiling,omitempty"`
	// Skills is the host's own folder of skills.
	Skills string `json:"skills"`
	// OthersRules and OthersSkills are what it loads that is another host's, or that people link to
	// another host's. If our copy is there, it gets no second one.
	OthersRules  []string `json:"others_rules,omitempty"`
	OthersSkills []string `json:"others_skills,omitempty"`

	// Personal has the further folders in which a person's own skills or commands may be. One that
	// starts with "./" is below the project.
	Personal []string `json:"-"`
	// Commands are the prefixes by which a prompt names a skill: "/" ones at its start, others anywhere.
	Commands []string `json:"-"`
	// Caches means that a conversation keeps a skill's text as it was when the conversation began.
	Caches bool `json:"-"`
}

// Adjuster is a Loader in which a profile's settings change what is loaded.
type Adjuster interface {
	// Adjust returns the profile's own Loading. It only reads.
	Adjust(Target, Loading) (Loading, error)
}

// Lister is a Loader that loads its Rules only when a setting names them.
type Lister interface {
	// List returns that setting. It only reads.
	List(target Target, rules string) (edit.File, error)
}

// Permitter is a Loader that asks the person before a model reads any file of a skill but the first.
type Permitter interface {
	// Permit returns the setting by which it reads the skill of knowledge, in these folders, without asking.
	Permit(target Target, folders ...string) edit.File
}

// LoadingOf returns what a host loads by default.
func LoadingOf(host Host) Loading {
	if loader, ok := host.(Loader); ok {
		return loader.Loading()
	}
	return Loading{}
}

// Locate returns where a path of a Loading is for this target.
func (t Target) Locate(path string) string {
	if below, inHome := strings.CutPrefix(path, "~/"); inHome {
		return filepath.Join(t.Home, below)
	}
	return filepath.Join(t.Profile, path)
}

// Invoked returns the names that a prompt may ask for as skills, in small letters.
func (l Loading) Invoked(prompt string) (names []string) {
	for _, prefix := range l.Commands {
		uses := strings.SplitSeq(prompt, prefix)
		if strings.HasPrefix(prefix, "/") {
			rest, starts := strings.CutPrefix(strings.TrimSpace(prompt), prefix)
			if !starts {
				continue
			}
			uses = slices.Values([]string{"", rest})
		}
		first := true
		for rest := range uses {
			if name := leadingName(rest); !first && name != "" {
				names = append(names, name)
			}
			first = false
		}
	}
	return names
}

// leadingName returns the word that text starts with, unless that is part of a path.
func leadingName(text string) string {
	rest := strings.TrimLeftFunc(text, func(r rune) bool {
		return r == '-' || r == '_' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
	})
	if strings.HasPrefix(rest, "/") {
		return ""
	}
	return strings.ToLower(text[:len(text)-len(rest)])
}

// Words says where a host's instructions and skills go, with "~" for the home and its usual profile.
func (l Loading) Words(spec Spec) (instructions, skills string) {
	target := Target{Home: "~", Profile: spec.Profile(Env{Home: "~"})}
	list := func(paths []string, between string) string {
		located := make([]string, len(paths))
		for i, path := range paths {
			located[i] = "`" + filepath.ToSlash(target.Locate(path)) + "`"
		}
		return strings.Join(located, between)
	}
	unless := func(others []string) string {
		others = slices.DeleteFunc(slices.Clone(others), func(path string) bool { return !strings.HasPrefix(path, "~/") })
		if len(others) == 0 {
			return ""
		}
		return ", unless it has them from " + list(others, " or ")
	}
	instructions = list([]string{l.Rules}, "") + unless(l.OthersRules)
	if l.Rules == "" {
		instructions = "a section of " + list(l.Sections, ", or else ")
	}
	if l.Seeded {
		instructions += ", once it has written that"
	}
	if l.Ceiling > 0 {
		instructions += fmt.Sprintf("; up to %d bytes with the person's own", l.Ceiling)
	}
	return instructions, list([]string{l.Skills}, "") + unless(l.OthersSkills)
}
