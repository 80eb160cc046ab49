package edit

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"halofy-agent/protocol"
)

func editedBySomeone(what string) error {
	return &Obstacle{
		Cause:  what + " has been edited, and was left as it is.",
		Remedy: "To keep a copy of the edit and undo it, run: halofy-agent sync --restore",
	}
}

func (s *step) editExact(owner string, file File, wanted bool) ([]claim, error) {
	held, found := s.before.of(owner), protocol.Digest(s.old.text)
	written := slices.ContainsFunc(held, func(c claim) bool { return c.Digest == found })
	switch {
	case !s.old.exists() || written:
	case len(held) > 0 && !s.forced && (!wanted || s.old.text != file.Content):
		return nil, editedBySomeone(file.Path)
	case len(held) == 0 && !file.Adopt && (file.Mark == "" || !strings.Contains(s.old.text, file.Mark)):
		// Even with the same content, it is not ours to take away later.
		return nil, &Obstacle{
			Cause:  file.Path + " exists and is not Halofy's.",
			Remedy: "Give yours another name, then run: halofy-agent sync",
		}
	}
	s.text, s.gone, s.after.Created = file.Content, !wanted, true
	s.undoes = !written && s.old.text != file.Content
	if !wanted {
		return nil, nil
	}
	return []claim{{Owner: owner, Digest: protocol.Digest(file.Content)}}, nil
}

// confined refuses a path that would lead out of the folder that it has to stay within.
func (f File) confined() error {
	if f.Within == "" {
		return nil
	}
	if below, err := filepath.Rel(f.Within, f.Path); err != nil || !filepath.IsLocal(below) {
		return &Obstacle{Cause: f.Path + " is outside " + f.Within + ".", Remedy: "Tell your administrator."}
	}
	for path := filepath.Clean(f.Path); len(path) >= len(filepath.Clean(f.Within)); path = filepath.Dir(path) {
		// A junction on Windows is irregular.
		if info, err := os.Lstat(path); err == nil && info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) != 0 {
			return &Obstacle{
				Cause:  path + " is a link, and Halofy writes nothing through one there.",
				Remedy: "Rename or remove the link, then run: halofy-agent sync",
			}
		}
		if path == filepath.Dir(path) {
			break
		}
	}
	return nil
}
