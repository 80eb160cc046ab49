package edit

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"halofy-agent/hosts/edit/syntax"
)

// request is one call of Apply or Remove.
type request struct {
	owner, note string
	files       []File
	// remove means that files only say what to look for, in case the ledger was lost.
	remove bool
	forced bool // see Ledger.Forced
}

// step is what a request does to one file.
type step struct {
	path string
	old  snapshot
	text string
	gone bool // the file should not exist
	runs bool // it should be executable
	// forced is as in request. backUp means that old has text that is not ours, and undoes that some of it will go.
	forced, backUp, undoes bool
	// before and after are the ledger's record of the file. While the file is being
	// written, the ledger holds both, so that it is right whether or not the write happens.
	before, after record
	folders       []string // to make, or to open to every account; outermost first
}

// plan works out a request without writing. A file that is wanted and cannot be
// edited stops all of it; skipped is about files that are only to be cleared.
func (b *book) plan(r request) (steps []step, skipped, err error) {
	held := map[string]bool{}
	for path, rec := range b.Files {
		if rec.has(r.owner) {
			held[path] = true
		}
	}
	for _, file := range r.files {
		if r.remove && held[file.Path] {
			continue
		}
		s, err := b.planFile(r, file, !r.remove)
		if err == nil {
			steps = append(steps, s)
			delete(held, file.Path)
		} else if !r.remove {
			return nil, nil, err
		}
	}
	for _, path := range slices.Sorted(maps.Keys(held)) {
		rec := b.Files[path]
		s, err := b.planFile(r, File{Path: path, Format: rec.Format, Shared: rec.Shared, Within: rec.Within}, false)
		if skipped = errors.Join(skipped, err); err == nil {
			steps = append(steps, s)
		}
	}
	return steps, skipped, nil
}

func (rec record) has(owner string) bool {
	return slices.ContainsFunc(rec.Claims, func(c claim) bool { return c.Owner == owner })
}

func (rec record) of(owner string) []claim {
	return slices.DeleteFunc(slices.Clone(rec.Claims), func(c claim) bool { return c.Owner != owner })
}

func (b *book) planFile(r request, file File, wanted bool) (step, error) {
	if err := file.confined(); err != nil {
		return step{}, err
	}
	old, err := readFile(file.Path)
	if err != nil {
		return step{}, err
	}
	s := step{path: file.Path, old: old, runs: file.Executable, forced: r.forced, before: b.Files[file.Path]}
	s.after = record{
		Format: file.Format, Shared: file.Shared, Within: file.Within, Created: s.before.Created || !old.exists(),
	}
	edit := s.editEntries
	switch file.Format {
	case Whole:
		edit = s.editWhole
	case Exact:
		edit = s.editExact
	case Section:
		edit = s.editSection
	default:
	}
	claims, err := edit(r.owner, file, wanted)
	if err != nil {
		return step{}, err
	}
	others := slices.DeleteFunc(slices.Clone(s.before.Claims), func(c claim) bool { return c.Owner == r.owner })
	s.after.Claims = slices.Concat(others, claims)
	slices.SortStableFunc(s.after.Claims, func(a, b claim) int { return strings.Compare(a.Owner, b.Owner) })
	if wanted {
		s.folders = b.foldersFor(file)
	}
	if s.writes() {
		err = old.writable(file)
	}
	return s, err
}

func (s *step) editWhole(owner string, file File, wanted bool) ([]claim, error) {
	held := s.before.of(owner)
	replaced := s.old.exists() && len(held) > 0 && !strings.Contains(s.old.text, held[0].Mark)
	if replaced && !wanted {
		s.text, s.after.Created = s.old.text, false
		return nil, nil
	}
	ours := !s.old.exists() || len(held) > 0 && !replaced || s.old.text == file.Content ||
		file.Mark != "" && strings.Contains(s.old.text, file.Mark)
	if !ours {
		return nil, &Obstacle{Cause: file.Path + " exists and is not Halofy's.", Remedy: "Rename or remove that file."}
	}
	s.text, s.gone, s.after.Created = file.Content, !wanted, true
	if !wanted {
		return nil, nil
	}
	name := filepath.Join(filepath.Base(filepath.Dir(file.Path)), filepath.Base(file.Path))
	if strings.Contains(strings.ToLower(name), "halofy") { // whatever is put there is drift
		return []claim{{Owner: owner}}, nil
	}
	return []claim{{Owner: owner, Mark: file.Mark}}, nil
}

func (s *step) editEntries(owner string, file File, wanted bool) ([]claim, error) {
	doc, err := parse(file.Path, file.Format, s.old.text)
	if err != nil {
		return nil, err
	}
	if s.old.exists() {
		doc.scaffolds = slices.Clone(s.before.Scaffolds)
	}
	if s.old.linked && s.after.Created { // the person has moved it among their dotfiles, so it stays a valid file
		s.after.Created = false
		doc.scaffolds = slices.DeleteFunc(doc.scaffolds, func(s syntax.Scaffold) bool { return len(s.Key) == 0 })
	}
	held := s.before.of(owner)
	if len(held) == 0 {
		if held, err = doc.adopt(owner, file.Entries); err != nil {
			return nil, fmt.Errorf("look for earlier entries in %s: %w", file.Path, err)
		}
		s.before.Claims = slices.Concat(s.before.Claims, held)
	}
	if !wanted {
		file.Entries = nil
	}
	claims, err := doc.reconcile(owner, held, file.Entries)
	if err != nil {
		return nil, err
	}
	if !wanted || doc.bom+doc.text != s.old.text {
		doc.tidy()
	}
	s.text, s.after.Scaffolds = doc.bom+doc.text, doc.scaffolds
	// YAML has oddities, such as a tag with no value, that take in what follows them and do not let it go.
	if file.Format == YAML && len(s.before.Claims) == 0 && len(claims) > 0 && doc.without(owner, claims) != s.old.text {
		return nil, doc.misfit(syntax.PathOf(claims[0].Key), unsafeToEdit)
	}
	s.gone = s.after.Created && s.text == ""
	return claims, nil
}

// without returns the text that removing an owner's claims would leave.
func (d *document) without(owner string, claims []claim) string {
	trial := *d
	trial.scaffolds = slices.Clone(d.scaffolds)
	_, _ = trial.reconcile(owner, claims, nil) // a failure shows in the text
	trial.tidy()
	return trial.bom + trial.text
}

// writes says whether the step changes anything on disk.
func (s step) writes() bool {
	if s.gone || !s.old.exists() {
		return s.gone == s.old.exists()
	}
	return s.text != s.old.text || len(s.folders) > 0 || s.mode() != s.old.info.Mode()
}

// either returns a record that covers the file both before and after the step.
func (s step) either() record {
	rec := s.after
	rec.Scaffolds = union(rec.Scaffolds, s.before.Scaffolds, syntax.Scaffold.Equal)
	rec.Claims = union(rec.Claims, s.before.Claims, claim.equal)
	return rec
}

// enter records a file's state and, as long as the owner has a claim anywhere, its note.
func (b *book) enter(r request, path string, rec record) {
	if len(rec.Claims) == 0 {
		rec = record{}
	}
	b.changed = b.changed || !bytes.Equal(encode(b.Files[path]), encode(rec))
	if b.Files[path] = rec; len(rec.Claims) == 0 {
		delete(b.Files, path)
	}
	note, noted := b.Owners[r.owner]
	switch {
	case !rec.has(r.owner) && !b.has(r.owner):
		delete(b.Owners, r.owner)
		b.changed = b.changed || noted
	case !r.remove:
		b.Owners[r.owner] = r.note
		b.changed = b.changed || !noted || note != r.note
	}
}

func (b *book) has(owner string) bool {
	for _, rec := range b.Files {
		if rec.has(owner) {
			return true
		}
	}
	return false
}
