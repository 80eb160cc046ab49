package protocol

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"halofy-agent/protocol/event"
)

// The routes of setup sharing. Both are POSTs by the account key.
const (
	SetupScopesPath = "/v1/setup/scopes"
	SetupReportPath = "/v1/setup/report"
)

// SetupTerms names what the consent screen of setup sharing says.
const SetupTerms = "current-setup-v1"

// SetupDisclosure is that screen, after the list of what would be read.
func SetupDisclosure() []Term {
	return []Term{
		{"When", fmt.Sprintf("Each time an administrator asks, the files are read afresh: at most %d, of %d KiB each and "+
			"%d KiB in all. The server keeps only the latest report, and no longer than conversations.",
			MaxSetupFiles, MaxSetupFileBytes>>10, MaxSetupBytes>>10)},
		{"Who sees it", "Administrators see the label. Reading the files takes a permission of its own, " +
			"and each read is shown to you in `halofy-agent activity`."},
		{"Never", "These folders' paths, raw settings, commands, credentials, or anything behind a link."},
		{"Secrets", "Those in the text are removed first. Detection is not perfect, so look the files over."},
		{"Your control", "`halofy-agent setup-disable` stops it at once, and deletes the report."},
	}
}

// The limits of setup sharing. Those on files hold for one report, whatever its scopes.
const (
	MaxSetupScopes    = 8
	MaxSetupFiles     = 16
	MaxSetupFileBytes = 16 << 10
	MaxSetupBytes     = 20 << 10
	MaxSetupGaps      = 64
	MaxSetupLabel     = 80
	MaxSetupName      = 200
)

// SetupScope is all that the server knows of a choice of folders. Their paths stay on the device.
type SetupScope struct {
	ID    string `json:"id"` // random
	Label string `json:"label"`
	Host  string `json:"host"`
}

// Is reports whether a name stands for the scope: its id or its label, or the empty one for all.
func (s SetupScope) Is(name string) bool {
	return name == "" || name == s.ID || strings.EqualFold(name, s.Label)
}

// SetupScopes replaces the scopes that an account offers.
type SetupScopes struct {
	Scopes []SetupScope `json:"scopes"`
}

// SetupRequest asks an account for its setup as it is now.
type SetupRequest struct {
	ID      string    `json:"id"`
	Scope   string    `json:"scope,omitempty"` // see SetupScope.Is
	Expires time.Time `json:"expires"`
}

// SetupReport answers a SetupRequest. It tells what files hold, not that a host has loaded them.
type SetupReport struct {
	Request string      `json:"request"`
	Files   []SetupFile `json:"files"`
	Gaps    []SetupGap  `json:"gaps"`
}

// SetupFile is an instruction file, a file of a skill, or those of a host's settings that are on its allowlist.
type SetupFile struct {
	Scope      string `json:"scope"`
	Name       string `json:"name"` // below "project" or "profile", as in project/CLAUDE.md
	Kind       string `json:"kind"` // instructions, skill or settings
	Text       string `json:"text"`
	Redactions int    `json:"redactions,omitempty"`
}

// SetupGap is something that a report leaves out.
type SetupGap struct {
	Scope  string `json:"scope"`
	Name   string `json:"name,omitempty"`
	Reason string `json:"reason"` // a word, such as link or too_large
}

// String says what is left out, and why.
func (g SetupGap) String() string {
	why := map[string]string{
		"other_rules":  "rules in the folders above it and in projects within it",
		"imports":      "the files that it imports",
		"not_selected": "it was not chosen",
		"report_full":  "the report had no room for it",
	}[g.Reason]
	return cmp.Or(g.Name, "files") + ": " + cmp.Or(why, strings.ReplaceAll(g.Reason, "_", " "))
}

// Validate says why scopes cannot be offered, if so.
func (s SetupScopes) Validate() error {
	if len(s.Scopes) > MaxSetupScopes {
		return fmt.Errorf("an account shares at most %d scopes; end one with `halofy-agent setup-disable`", MaxSetupScopes)
	}
	for _, scope := range s.Scopes {
		if !setupWord(scope.ID) || !setupWord(scope.Host) {
			return errors.New("a scope's id or host is not a short word")
		}
		if !setupText(scope.Label, MaxSetupLabel) || strings.ContainsAny(scope.Label, `/\`) {
			return fmt.Errorf("a label is 1 to %d bytes of text on one line, with no slash, since paths stay on the device",
				MaxSetupLabel)
		}
	}
	return nil
}

// Add takes a file into the report, or else a gap that says which limit kept it out.
func (r *SetupReport) Add(f SetupFile) {
	size := len(f.Text)
	for _, other := range r.Files {
		size += len(other.Text)
	}
	switch {
	case !setupName(f.Name):
		r.Miss(SetupGap{f.Scope, "", "odd_name"})
	case len(f.Text) > MaxSetupFileBytes:
		r.Miss(SetupGap{f.Scope, f.Name, "too_large"})
	case len(r.Files) == MaxSetupFiles:
		r.Miss(SetupGap{f.Scope, f.Name, "too_many_files"})
	case size > MaxSetupBytes:
		r.Miss(SetupGap{f.Scope, f.Name, "report_full"})
	default:
		r.Files = append(r.Files, f)
	}
}

// Miss takes a gap into the report. The last that fits stands for all the rest.
func (r *SetupReport) Miss(gap SetupGap) {
	if !setupName(gap.Name) {
		gap.Name = ""
	}
	switch {
	case slices.Contains(r.Gaps, gap):
	case len(r.Gaps) < MaxSetupGaps:
		r.Gaps = append(r.Gaps, gap)
	default:
		r.Gaps[MaxSetupGaps-1] = SetupGap{Scope: gap.Scope, Reason: "more_gaps"}
	}
}

// Validate says why a report of some scopes cannot be kept, if so.
func (r *SetupReport) Validate(scopes []SetupScope) error {
	offered := func(id string) bool {
		return slices.ContainsFunc(scopes, func(s SetupScope) bool { return s.ID == id })
	}
	var within SetupReport
	for _, f := range r.Files {
		if !offered(f.Scope) || !setupWord(f.Kind) {
			return errors.New("a file is of an unknown scope or kind")
		}
		if within.Add(f); len(within.Gaps) > 0 {
			return fmt.Errorf("a report has at most %d files with relative names, of %d bytes each and %d in all",
				MaxSetupFiles, MaxSetupFileBytes, MaxSetupBytes)
		}
	}
	if len(r.Gaps) > MaxSetupGaps || slices.ContainsFunc(r.Gaps, func(g SetupGap) bool {
		return !offered(g.Scope) || !setupWord(g.Reason) || g.Name != "" && !setupName(g.Name)
	}) {
		return fmt.Errorf("a report has at most %d gaps, each with a scope, a reason and no path", MaxSetupGaps)
	}
	return nil
}

func setupName(name string) bool {
	root, _, _ := strings.Cut(name, "/")
	return (root == "project" || root == "profile") && fs.ValidPath(name) && setupText(name, MaxSetupName)
}

func setupWord(word string) bool {
	return setupText(word, 40) && strings.Trim(word, "abcdefghijklmnopqrstuvwxyz0123456789_-") == ""
}

func setupText(text string, limit int) bool {
	return text != "" && len(text) <= limit && event.IsLabel(text)
}
