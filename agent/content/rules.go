package content

import (
	"context"
	"fmt"
	"slices"

	"halofy-agent/hosts"
	"halofy-agent/hosts/edit"
	"halofy-agent/protocol"
)

// rulesMark follows the header of a file that is ours alone.
const rulesMark = "<!-- From your organization, by Halofy. Write your own text in another file. -->"

func (p *pass) wishRules(ctx context.Context, profiles []profile, text string) {
	var wants []want
	for _, profile := range profiles {
		for _, name := range profile.Sections {
			p.watched = append(p.watched, profile.Locate(name))
		}
		if text == "" {
			p.sweepRules(ctx, profile)
			continue
		}
		switch path, err := profile.rulesFile(); {
		case err != nil:
			p.doubt(profile.name, err)
		case path == "":
			p.record([]string{profile.name}, false, shortfall{Outcome{
				Reason: protocol.ReasonNoInstructions, Cause: "It has not written its own file of instructions yet.",
				Remedy: "Start it once; the instructions are added after that.",
			}})
		default:
			wants = append(wants, want{profile, path, profile.OthersRules})
		}
	}
	for _, place := range share(wants) {
		p.watched = append(p.watched, place.path)
		files, err := rulesFiles(place, text)
		if _, tooLarge := err.(shortfall); tooLarge { //nolint:errorlint // it is never wrapped
			p.record(place.hosts(), false, err) // and an earlier text goes, as it may have been withdrawn
		} else {
			p.wish(rulesOwner+place.path, note{place.hosts(), protocol.Digest(text)}, files, err)
		}
	}
}

func rulesFiles(place *place, text string) ([]edit.File, error) {
	first := place.readers[0]
	files := []edit.File{{Path: place.path, Format: edit.Section, Content: text}}
	if first.Rules != "" {
		files[0] = edit.File{
			Path: place.path, Format: edit.Exact, Content: first.Header + rulesMark + "\n\n" + text, Mark: rulesMark,
		}
	}
	size, err := files[0].Size()
	if err != nil {
		return nil, err
	}
	for _, reader := range place.readers {
		if reader.Ceiling > 0 && size > reader.Ceiling {
			return nil, shortfall{Outcome{
				Reason: protocol.ReasonTooLarge,
				Cause: fmt.Sprintf("With your organization's instructions %s would have %d bytes, and %s loads only %d.",
					place.path, size, reader.host.Spec().Title, reader.Ceiling),
				Remedy: "Shorten your own text there, or ask an administrator to shorten theirs.",
			}}
		}
	}
	if lister, ok := first.host.(hosts.Lister); ok {
		setting, err := lister.List(first.Target, place.path)
		return append(files, setting), err
	}
	return files, nil
}

// sweepRules takes out instructions that the ledger has forgotten.
func (p *pass) sweepRules(ctx context.Context, in profile) {
	var files []edit.File
	for _, name := range in.Sections {
		files = append(files, edit.File{Path: in.Locate(name), Format: edit.Section})
	}
	if in.Rules != "" {
		files, _ = rulesFiles(&place{in.Locate(in.Rules), []profile{in}}, "") // it is only a search
	}
	known := func(f edit.File) bool { return p.knows(rulesOwner, f.Path) }
	if len(files) > 0 && !slices.ContainsFunc(files, known) {
		p.record([]string{in.name}, false, p.Ledger.Remove(ctx, rulesOwner+files[0].Path, files...))
	}
}
