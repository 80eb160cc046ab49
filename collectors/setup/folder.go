package setup

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"halofy-agent/hosts"
	"halofy-agent/protocol"
)

// folder is a project or a profile that is being read.
type folder struct {
	hosts.Shareable
	scope, name, dir string
	private          []string
	paths            func(string) string
	report           *protocol.SetupReport

	root    *os.Root
	entries int
}

func (f *folder) miss(name, reason string) {
	f.report.Miss(protocol.SetupGap{Scope: f.scope, Name: path.Join(f.name, name), Reason: reason})
}

func (f *folder) add(name, kind, text string) {
	f.report.Add(protocol.SetupFile{Scope: f.scope, Name: path.Join(f.name, name), Kind: kind, Text: text})
}

func (f *folder) share(name, kind string) {
	text, read := f.read(name, protocol.MaxSetupFileBytes)
	if !read {
		return
	}
	f.add(name, kind, f.paths(string(text)))
	if kind == "instructions" && regexp.MustCompile(`(^|\s)@[\w~.-]*[/.]\w`).Match(text) {
		f.miss(name, "imports")
	}
}

func (f *folder) excluded(name string) bool {
	return slices.ContainsFunc(f.private, func(private string) bool {
		rest, err := filepath.Rel(private, filepath.Join(f.dir, name))
		return err == nil && filepath.IsLocal(rest)
	})
}

// look describes a name that exists, is not excluded, and has no link in its path. Otherwise it returns nil.
func (f *folder) look(name string) (info fs.FileInfo) {
	so := ""
	for step := range strings.SplitSeq(name, "/") {
		var err error
		so = path.Join(so, step)
		switch info, err = f.root.Lstat(so); {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case f.excluded(so):
			f.miss(path.Dir(so), "excluded") // without its name
			return nil
		case err != nil:
			f.miss(so, "unreadable")
			return nil
		case info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) != 0: // the latter is a junction
			f.miss(so, "link")
			return nil
		}
	}
	return info
}

// read returns the text of an ordinary file.
func (f *folder) read(name string, limit int64) (text []byte, read bool) {
	info := f.look(name)
	if info == nil {
		return nil, false
	}
	text, reason := f.load(name, info, limit)
	if reason != "" {
		f.miss(name, reason)
	}
	return bytes.ReplaceAll(bytes.TrimPrefix(text, []byte("\uFEFF")), []byte("\r\n"), []byte("\n")), reason == ""
}

func (f *folder) load(name string, seen fs.FileInfo, limit int64) (text []byte, reason string) {
	if !seen.Mode().IsRegular() {
		return nil, "special_file"
	}
	file, err := f.root.OpenFile(name, readFlags, 0)
	if err != nil {
		return nil, "unreadable"
	}
	defer file.Close()
	if opened, err := file.Stat(); err != nil || !os.SameFile(seen, opened) {
		return nil, "unreadable" // it was replaced meanwhile
	}
	if !soleName(file) { // its other name may be anywhere
		return nil, "hard_link"
	}
	switch text, err = io.ReadAll(io.LimitReader(file, limit+1)); {
	case err != nil:
		return nil, "unreadable"
	case int64(len(text)) > limit:
		return nil, "too_large"
	case !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0:
		return nil, "not_text"
	}
	return text, ""
}

func (f *folder) list(dir string) ([]fs.DirEntry, error) {
	file, err := f.root.OpenFile(dir, readFlags, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	entries, err := file.ReadDir(max(maxEntries-f.entries, 0) + 1)
	if f.entries += len(entries); f.entries > maxEntries {
		f.miss(dir, "too_many_files")
		return entries[:len(entries)-min(len(entries), 1)], nil
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return entries, err
}
