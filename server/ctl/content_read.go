package ctl

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"halofy-agent/protocol"
	"halofy-agent/protocol/input"
	"halofy-agent/server/editorial"
)

// readFiles returns a file, or those of a folder that wanted takes, by their paths. It passes over
// hidden files, and follows no link out of the folder.
func readFiles(source string, wanted func(name string) bool) (files protocol.SkillBody, err error) {
	size := int64(0)
	add := func(tree fs.FS, name string) error {
		info, err := fs.Stat(tree, name)
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", source, err)
		case !info.Mode().IsRegular():
			return fmt.Errorf("%s: %s is not a regular file; put a copy in its place", source, name)
		}
		if size += info.Size(); size > protocol.MaxCatalog {
			return fmt.Errorf("%s has over %d MiB; publish less", source, protocol.MaxCatalog>>20)
		}
		data, err := fs.ReadFile(tree, name)
		runs := info.Mode()&0o100 != 0 || bytes.HasPrefix(data, []byte("#!")) // Windows keeps no such mode
		files = append(files, protocol.SkillFile{Path: name, Data: data, Executable: runs})
		return err
	}
	if info, err := os.Stat(source); err == nil && !info.IsDir() {
		err = add(os.DirFS(filepath.Dir(source)), filepath.Base(source))
		return files, err
	}
	root, err := os.OpenRoot(source)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	err = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		hidden := name != "." && strings.HasPrefix(path.Base(name), ".")
		switch {
		case err == nil && hidden && entry.IsDir():
			return fs.SkipDir
		case err != nil || hidden || entry.IsDir():
			return err
		}
		// A link to a folder is refused rather than passed over, or what is in it would be missed in silence.
		if info, err := os.Stat(filepath.Join(source, name)); (err != nil || !info.IsDir()) && !wanted(name) {
			return nil
		}
		return add(root.FS(), name)
	})
	return files, err
}

// textOf reads a file as it was saved: in UTF-8, or in UTF-16 with a byte-order mark.
func textOf(file protocol.SkillFile) (string, error) {
	text := string(input.Decode(file.Data))
	if !utf8.ValidString(text) {
		return "", fmt.Errorf("%s is not text; save it as UTF-8", file.Path)
	}
	return text, nil
}

func readKnowledge(o output, source string) (map[string]string, error) {
	var others []string
	files, err := readFiles(source, func(name string) bool {
		if slices.Contains([]string{".md", ".markdown", ".mdx", ".txt", ".rst"}, strings.ToLower(path.Ext(name))) {
			return true
		}
		others = append(others, name)
		return false
	})
	if len(others) > 0 {
		o.remark("Left out %s other than Markdown or text, such as %s.", count(len(others), "file"), others[0])
	}
	if err != nil {
		return nil, err
	}
	texts := map[string]string{}
	for _, file := range files {
		text, err := textOf(file)
		if err != nil {
			return nil, err
		}
		if strings.TrimSpace(text) != "" {
			texts[file.Path] = text
		}
	}
	if len(texts) == 0 {
		return nil, fmt.Errorf("%s holds no Markdown or text; to take content away, use `withdraw`", source)
	}
	return texts, nil
}

func readInstructions(o output, source string) (map[string]string, error) {
	texts, err := readKnowledge(o, source)
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		parts = append(parts, editorial.Clean(texts[name]))
	}
	return map[string]string{string(protocol.Instructions): strings.Join(parts, "\n")}, err
}

func readSkills(_ output, source string) (map[string]string, error) {
	isEntry := func(name string) bool { return strings.EqualFold(path.Base(name), protocol.SkillEntry) }
	if info, err := os.Stat(source); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is a file; name the folder that holds the skill's %s", source, protocol.SkillEntry)
	}
	entries, err := readFiles(source, isEntry)
	if err != nil {
		return nil, err
	}
	bodies := map[string]string{}
	for _, entry := range entries {
		within := func(other protocol.SkillFile) bool {
			outer := path.Dir(other.Path)
			return outer != path.Dir(entry.Path) && (outer == "." || strings.HasPrefix(entry.Path, outer+"/"))
		}
		if slices.ContainsFunc(entries, within) { // it is an example inside another skill
			continue
		}
		folder := filepath.Join(source, path.Dir(entry.Path))
		name, body, err := readSkill(folder, entry)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", folder, err)
		}
		if bodies[name] != "" {
			return nil, fmt.Errorf("%s has two skills named %s; rename one in its %s", source, name, protocol.SkillEntry)
		}
		bodies[name] = body
	}
	if len(bodies) == 0 {
		return nil, fmt.Errorf("%s holds no %s; to take a skill away, use `withdraw`", source, protocol.SkillEntry)
	}
	return bodies, nil
}

func readSkill(folder string, entry protocol.SkillFile) (name, body string, err error) {
	text, err := textOf(entry)
	if err != nil {
		return "", "", err
	}
	header, err := editorial.ReadHeader(text)
	if err != nil {
		return "", "", err
	}
	files, err := readFiles(folder, func(name string) bool { return name != path.Base(entry.Path) })
	return header.Name, append(files, protocol.SkillFile{Path: protocol.SkillEntry, Data: []byte(text)}).String(), err
}
