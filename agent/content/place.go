package content

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"halofy-agent/hosts"
	"halofy-agent/hosts/edit"
)

// profile is one settings folder of one host that takes delivery.
type profile struct {
	host hosts.Host
	name string // the host's
	hosts.Target
	hosts.Loading
}

// want is where a profile would have its own copy of something, and where else it would find one.
type want struct {
	profile
	own    string
	others []string
}

// place is a file or folder that gets one copy, for all the profiles that load it.
type place struct {
	path    string
	readers []profile // the first is the one whose own it is
}

// share chooses places so that each profile has a copy, and a second one only where two
// hosts that it borrows from each need their own.
func share(wants []want) []*place {
	slices.SortStableFunc(wants, func(a, b want) int { return cmp.Compare(len(a.others), len(b.others)) })
	var places []*place
	chosen := map[string]*place{}
	for _, w := range wants {
		loaded := []string{hosts.RealPath(w.own)}
		for _, other := range w.others {
			loaded = append(loaded, hosts.RealPath(w.Locate(other)))
		}
		found := slices.IndexFunc(loaded, func(path string) bool { return chosen[path] != nil })
		if found < 0 {
			found, chosen[loaded[0]] = 0, &place{path: w.own}
			places = append(places, chosen[loaded[0]])
		}
		chosen[loaded[found]].readers = append(chosen[loaded[found]].readers, w.profile)
	}
	return places
}

func (p *place) hosts() (names []string) {
	for _, reader := range p.readers {
		names = append(names, reader.name)
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// rulesFile returns where a profile's instructions go, or "" if it has no place for them.
func (p profile) rulesFile() (string, error) {
	if p.Rules != "" {
		return p.Locate(p.Rules), nil
	}
	path := ""
	for _, name := range p.Sections {
		path = p.Locate(name)
		if text, err := edit.Personal(path); err != nil || strings.TrimSpace(text) != "" {
			return path, err
		}
	}
	if p.Seeded {
		return "", nil
	}
	return path, nil
}

// skillFolders returns every folder in which a profile finds skills or commands. Without a project, that
// is those of the account.
func (p profile) skillFolders(project string) (folders []string) {
	for _, folder := range slices.Concat([]string{p.Skills}, p.OthersSkills, p.Personal) {
		if below, inProject := strings.CutPrefix(folder, "./"); !inProject {
			folders = append(folders, p.Locate(folder))
		} else if filepath.IsAbs(project) {
			// Hosts look in the folders above the working one too.
			for above := filepath.Clean(project); above != filepath.Dir(above); above = filepath.Dir(above) {
				folders = append(folders, filepath.Join(above, below))
			}
		}
	}
	return folders
}
