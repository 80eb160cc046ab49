package content

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"halofy-agent/hosts"
	"halofy-agent/hosts/edit"
	"halofy-agent/protocol"
)

func (p *pass) wishSkills(ctx context.Context, profiles []profile, skills map[string]string) {
	var wants []want
	for _, profile := range profiles {
		if profile.Skills != "" {
			wants = append(wants, want{profile, profile.Locate(profile.Skills), profile.OthersSkills})
		} else if len(skills) > 0 {
			p.record([]string{profile.name}, false, shortfall{Outcome{Reason: protocol.ReasonNoSkills}})
		}
	}
	for _, place := range share(wants) {
		p.sweepSkills(ctx, place, skills)
		for name, digest := range skills {
			folder := filepath.Join(place.path, name)
			p.watched = append(p.watched, filepath.Join(folder, protocol.SkillEntry))
			if err := collision(place, name); err != nil {
				p.record(place.hosts(), false, err)
				continue
			}
			p.wishes[skillOwner+folder] = wish{note: note{Hosts: place.hosts(), Digest: digest}}
			if name == protocol.KnowledgeSkill {
				p.wishPermits(place, folder)
			}
		}
	}
}

// wishPermits lets hosts read the pages of knowledge, which are of no use to one that has nobody to ask.
func (p *pass) wishPermits(place *place, folder string) {
	for _, reader := range place.readers {
		if permitter, ok := reader.host.(hosts.Permitter); ok {
			// Where a link is on the way, a host wants both ends allowed.
			seen := filepath.Join(reader.Locate(reader.Skills), protocol.KnowledgeSkill)
			setting := permitter.Permit(reader.Target, slices.Compact([]string{seen, hosts.RealPath(folder)})...)
			p.wish(permitOwner+reader.Profile, note{Hosts: []string{reader.name}}, []edit.File{setting}, nil)
		}
	}
}

// collision finds a skill or command of the person's that ours would hide, or be mistaken for.
// One in the very folder is the ledger's to find.
func collision(place *place, name string) error {
	for _, reader := range place.readers {
		for _, folder := range reader.skillFolders("") {
			theirs := personal(filepath.Join(folder, name))
			if theirs != "" && hosts.RealPath(theirs) != hosts.RealPath(filepath.Join(place.path, name)) {
				return &edit.Obstacle{
					Cause:  fmt.Sprintf("Your organization has a skill named %s, and so have you: %s.", name, theirs),
					Remedy: "Give yours another name, then run: halofy-agent sync",
				}
			}
		}
	}
	return nil
}

// personal returns the path of a skill or a command that is not ours, given without its suffix, or "".
func personal(folder string) string {
	for _, path := range []string{folder + ".md", folder + ".toml"} {
		if _, err := os.Lstat(path); err == nil {
			return path
		}
	}
	if _, err := os.Lstat(filepath.Join(folder, protocol.SkillEntry)); err != nil {
		return ""
	}
	if _, _, ours := readLabel(folder); ours {
		return ""
	}
	return folder
}

// applySkills grants the wishes for some skills together, since an organization may have hundreds.
func (p *pass) applySkills(ctx context.Context, owners []string) {
	var changes []edit.Change
	found := map[string]string{}
	for _, owner := range owners {
		w, was := p.wishes[owner], p.notes[owner]
		found[owner] = weigh(strings.TrimPrefix(owner, skillOwner))
		if found[owner] == w.Digest && was.Digest == w.Digest && slices.Equal(was.Hosts, w.Hosts) {
			p.record(w.Hosts, false, nil)
		} else if files, err := p.skillFiles(ctx, owner); err != nil {
			p.record(w.Hosts, false, err)
		} else {
			changes = append(changes, edit.Change{Owner: owner, Note: w.encoded(), Files: files})
		}
	}
	for i, err := range p.Ledger.ApplyAll(ctx, changes) {
		owner := changes[i].Owner
		w, was := p.wishes[owner], p.notes[owner]
		// A file may have become a folder, or changed its case.
		if err != nil && found[owner] != "" && found[owner] == was.Digest {
			if err = p.Ledger.Remove(ctx, owner); err == nil {
				_, err = p.apply(ctx, owner, w, changes[i].Files)
			}
		}
		p.record(w.Hosts, found[owner] != w.Digest && err == nil, err)
	}
}

func (p *pass) skillFiles(ctx context.Context, owner string) ([]edit.File, error) {
	folder, w, was := strings.TrimPrefix(owner, skillOwner), p.wishes[owner], p.notes[owner]
	body, err := p.Skill(ctx, filepath.Base(folder))
	sealed := seal(filepath.Base(folder), body)
	if err == nil && digestOf(sealed) != w.Digest {
		err = errors.New("it was replaced meanwhile")
	}
	if err != nil {
		cause := "The service did not hand a skill over: " + err.Error() + "."
		return nil, shortfall{Outcome{Reason: protocol.ReasonFetch, Cause: cause}}
	}
	_, l, labelled := readLabel(folder)
	var files []edit.File
	for _, file := range sealed {
		forgotten := labelled && was.Digest == "" && (file.Path == protocol.SkillSeal || slices.Contains(l.Files, file.Path))
		files = append(files, skillFile(folder, file, forgotten))
	}
	return files, nil
}

func skillFile(folder string, file protocol.SkillFile, adopt bool) edit.File {
	return edit.File{
		Path: filepath.Join(folder, file.Path), Within: folder, Format: edit.Exact,
		Content: string(file.Data), Executable: file.Executable, Adopt: adopt,
	}
}

// sweepSkills takes out withdrawn skills that the ledger has forgotten. Their files are backed up.
func (p *pass) sweepSkills(ctx context.Context, place *place, wanted map[string]string) {
	entries, _ := os.ReadDir(place.path) // what cannot be listed cannot be swept
	for _, entry := range entries {
		folder := filepath.Join(place.path, entry.Name())
		if !entry.IsDir() || wanted[entry.Name()] != "" || p.knows(skillOwner, folder) {
			continue
		}
		if _, l, ours := readLabel(folder); ours {
			var files []edit.File
			for _, path := range append(l.Files, protocol.SkillSeal) {
				files = append(files, skillFile(folder, protocol.SkillFile{Path: path}, true))
			}
			p.record(place.hosts(), true, p.Ledger.Remove(ctx, skillOwner+folder, files...))
			_ = os.Remove(folder) // only if that is empty now
		}
	}
}

// weighSkills reports what is in every folder that the ledger has a skill in.
func (p *pass) weighSkills() error {
	notes, err := p.Ledger.Notes(skillOwner)
	p.report.Skills = map[string]map[string]string{}
	for owner := range notes {
		folder := strings.TrimPrefix(owner, skillOwner)
		name := filepath.Base(folder)
		if p.report.Skills[name] == nil {
			p.report.Skills[name] = map[string]string{}
		}
		p.report.Skills[name][folder] = weigh(folder)
	}
	return err
}
