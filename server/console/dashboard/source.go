package dashboard

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"halofy-agent/policy/bundle"
	"halofy-agent/rego"
)

// maxLines is the most lines of one file that a page shows.
const maxLines = 2000

// file is source, or a change to it.
type file struct {
	Layer, Name string
	Note        string // what there is to say besides its lines
	Lines       []line
}

type line struct {
	Kind string // added, removed, omitted, or empty
	Text string
}

func (f file) bounded() file {
	if len(f.Lines) > maxLines {
		f.Lines = append(f.Lines[:maxLines], line{"omitted", count(len(f.Lines)-maxLines, "more line") + " not shown"})
	}
	return f
}

func textFile(name string, content []byte) file {
	if !utf8.Valid(content) {
		return file{Name: name, Note: "not text"}
	}
	f := file{Name: name}
	for text := range strings.Lines(string(content)) {
		f.Lines = append(f.Lines, line{Text: strings.TrimRight(text, "\r\n")})
	}
	return f.bounded()
}

// layersOf returns the layers of a release, by whom each is for.
func layersOf(r bundle.Release) map[string]bundle.Layer {
	layers := map[string]bundle.Layer{"Everyone": r.Base}
	if r.Stage != nil {
		layers["Stage"] = r.Stage.Layer
	}
	for team, layer := range r.Teams {
		layers["Team "+team] = layer
	}
	return layers
}

func sourceOf(r bundle.Release) (source []file) {
	layers := layersOf(r)
	for _, whose := range slices.Sorted(maps.Keys(layers)) {
		for _, name := range slices.Sorted(maps.Keys(layers[whose].Source)) {
			f := textFile(name, layers[whose].Source[name])
			if f.Layer = whose; layers[whose].Audit {
				f.Note = "audit mode"
			}
			source = append(source, f)
		}
	}
	return source
}

// defaultSource returns the default policy, as an agent of this server's version has it.
func defaultSource() (source []file) {
	// Nothing can go wrong with files that are embedded.
	_ = fs.WalkDir(rego.Default, ".", func(name string, entry fs.DirEntry, _ error) error {
		if !entry.IsDir() && !strings.HasSuffix(name, "_test.rego") {
			content, _ := rego.Default.ReadFile(name)
			source = append(source, textFile(name, content))
		}
		return nil
	})
	return source
}

// compare returns how the rules of two releases differ. A new stage is compared with the rules that it stands in for.
func compare(from, to bundle.Release) (changes []file) {
	before, after := layersOf(from), layersOf(to)
	if from.Stage == nil && to.Stage != nil {
		before["Stage"] = from.Base
	}
	if was, is := audience(from.Stage), audience(to.Stage); was != is {
		changes = append(changes,
			file{Layer: "Stage", Name: "Whom it covers", Lines: []line{{"removed", was}, {"added", is}}})
	}
	if to.Stage == nil {
		delete(before, "Stage")
	}
	for _, whose := range keysOf(before, after) {
		old, next := before[whose], after[whose]
		if modes := map[bool]string{true: "audit", false: "enforced"}; old.Audit != next.Audit && len(next.Source) > 0 {
			changes = append(changes,
				file{Layer: whose, Name: "Mode", Lines: []line{{"removed", modes[old.Audit]}, {"added", modes[next.Audit]}}})
		}
		for _, name := range keysOf(old.Source, next.Source) {
			f := file{Layer: whose, Name: name, Lines: difference(string(old.Source[name]), string(next.Source[name]))}
			if old.Source[name] == nil {
				f.Note = "added"
			} else if next.Source[name] == nil {
				f.Note = "removed"
			}
			if len(f.Lines) > 0 {
				changes = append(changes, f.bounded())
			}
		}
	}
	return changes
}

func audience(s *bundle.Stage) string {
	if s == nil {
		return "no stage"
	}
	return fmt.Sprintf("%s, and %d%% of everyone else", cmp.Or(strings.Join(s.Teams, ", "), "no team"), s.Percent)
}

func keysOf[V any](a, b map[string]V) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b)))))
}

func difference(before, after string) (lines []line) {
	// It fails only for edits that are not those of the text.
	unified, _ := udiff.ToUnifiedDiff("", "", before, udiff.Lines(before, after), udiff.DefaultContextLines)
	for _, hunk := range unified.Hunks {
		if hunk.FromLine > 1 {
			lines = append(lines, line{"omitted", fmt.Sprint("from line ", hunk.FromLine)})
		}
		for _, l := range hunk.Lines {
			kind := map[udiff.OpKind]string{udiff.Insert: "added", udiff.Delete: "removed"}[l.Kind]
			lines = append(lines, line{kind, strings.TrimRight(l.Content, "\r\n")})
		}
	}
	return lines
}
