package content

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"halofy-agent/protocol"
)

// altered stands for the digest of a folder that has a skill, but not one that can be verified.
const altered = "altered"

// label is the file protocol.SkillSeal. It shows whose a folder is without the ledger, and
// which of its files count: a script that runs may leave others.
type label struct {
	Version int      `json:"version"`
	Note    string   `json:"note"`
	Name    string   `json:"name"`
	Files   []string `json:"files"`
	// Executable is here so that the digest changes when only a mode does.
	Executable []string `json:"executable,omitempty"`
}

// seal returns a skill's files in the order in which they are written: the label first, and
// last the one by which a host notices the skill.
func seal(name string, files protocol.SkillBody) protocol.SkillBody {
	isEntry := func(f protocol.SkillFile) bool { return f.Path == protocol.SkillEntry }
	sealed := slices.DeleteFunc(slices.Clone(files), isEntry)
	if i := slices.IndexFunc(files, isEntry); i >= 0 {
		sealed = append(sealed, files[i])
	}
	l := label{Version: 1, Name: name, Note: "From your organization. To change it, copy it under another name."}
	for _, file := range sealed {
		if l.Files = append(l.Files, file.Path); file.Executable {
			l.Executable = append(l.Executable, file.Path)
		}
	}
	data, _ := json.Marshal(l) // strings only
	return slices.Insert(sealed, 0, protocol.SkillFile{Path: protocol.SkillSeal, Data: append(data, '\n')})
}

func digestOf(sealed protocol.SkillBody) string {
	var list strings.Builder
	for _, file := range sealed {
		fmt.Fprintf(&list, "%s\t%s\n", file.Path, protocol.Digest(string(file.Data)))
	}
	return protocol.Digest(list.String())
}

// readLabel returns the label of a folder that is ours, as it is written and parsed.
func readLabel(folder string) (data []byte, l label, ours bool) {
	data, err := readRegular(filepath.Join(folder, protocol.SkillSeal), protocol.MaxSkill)
	ours = err == nil && json.Unmarshal(data, &l) == nil && l.Name == filepath.Base(folder) &&
		!slices.ContainsFunc(l.Files, func(path string) bool { return !protocol.Portable(path) })
	return data, l, ours
}

// weigh returns the digest of the skill in a folder, or "" if a host would find none there.
func weigh(folder string) string {
	if _, err := os.Lstat(filepath.Join(folder, protocol.SkillEntry)); os.IsNotExist(err) {
		return ""
	}
	data, l, ours := readLabel(folder)
	files, room := protocol.SkillBody{{Path: protocol.SkillSeal, Data: data}}, int64(2*protocol.MaxCatalog)
	for i := 0; ours && i < len(l.Files); i++ {
		data, err := readRegular(filepath.Join(folder, l.Files[i]), room)
		files, room = append(files, protocol.SkillFile{Path: l.Files[i], Data: data}), room-int64(len(data))
		ours = err == nil
	}
	if !ours {
		return altered
	}
	return digestOf(files)
}

// readRegular reads no link, and nothing that could block or go on without end.
func readRegular(path string, limit int64) ([]byte, error) {
	if info, err := os.Lstat(path); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() || info.Size() > limit {
		return nil, io.ErrShortBuffer
	}
	return os.ReadFile(path)
}
