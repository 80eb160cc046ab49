package edit

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"howett.net/plist"
)

// MaxSize is the largest file that is read or edited, in bytes.
const MaxSize = 16 << 20

// snapshot is a file as it was read. The zero info means that there was none.
type snapshot struct {
	path   string // with a link followed
	linked bool
	info   fs.FileInfo
	text   string
}

func (s snapshot) exists() bool { return s.info != nil }

func readFile(path string) (snapshot, error) {
	s := snapshot{path: path}
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return s, nil
	}
	if s.linked = err == nil && info.Mode()&fs.ModeSymlink != 0; s.linked {
		if s.path, err = filepath.EvalSymlinks(path); err == nil {
			info, err = os.Stat(s.path)
		} else if !errors.Is(err, fs.ErrPermission) {
			return s, &Obstacle{Cause: path + " is a link that leads to no file.", Remedy: "Repair or remove the link."}
		}
	}
	switch {
	case err != nil:
		return s, err
	case !info.Mode().IsRegular():
		return s, &Obstacle{Cause: path + " is not a regular file.", Remedy: "Move it out of the way."}
	case info.Size() > MaxSize:
		return s, &Obstacle{Cause: fmt.Sprintf("%s is larger than %d MiB.", path, MaxSize>>20), Remedy: "Shorten it."}
	}
	data, err := os.ReadFile(s.path)
	s.info, s.text = info, string(data)
	return s, err
}

// Read returns the settings in a file, and none if there is no file.
func Read(path string, format Format) (Tree, error) {
	file, err := readFile(path)
	if err != nil {
		return nil, err
	}
	return Decode(path, format, file.text)
}

// Decode returns the settings in text, which errors call by name.
func Decode(name string, format Format, text string) (Tree, error) {
	doc, err := parse(name, format, text)
	if err != nil {
		return nil, err
	}
	return doc.tree, nil
}

// ReadPropertyList is Read for Apple's property lists, which are never edited.
func ReadPropertyList(path string) (Tree, error) {
	file, err := readFile(path)
	if err != nil || !file.exists() {
		return nil, err
	}
	var tree map[string]any
	if _, err := plist.Unmarshal([]byte(file.text), &tree); err != nil {
		return nil, fmt.Errorf("%s is not a property list of settings", path)
	}
	return tree, nil
}

// Preview is a file as it is, and where its entries will be once they are applied.
type Preview struct {
	Tree          Tree
	ByteOrderMark bool
	// Positions has one for each entry that is an element of a list.
	Positions []Position
}

// Position is the place of our element in its list, and of our item in the element.
type Position struct {
	Element, Item int
	// Present means that the list already holds an element of ours, perhaps an outdated one.
	Present bool
}

// Preview reads the file and changes nothing. It is for entries that depend on the position of others.
func (f File) Preview() (Preview, error) {
	file, err := readFile(f.Path)
	if err != nil {
		return Preview{}, err
	}
	doc, err := parse(f.Path, f.Format, file.text)
	if err != nil {
		return Preview{}, err
	}
	preview := Preview{Tree: doc.tree, ByteOrderMark: strings.HasPrefix(file.text, byteOrderMark)}
	for _, entry := range f.Entries {
		if entry.List == nil {
			continue
		}
		list, err := doc.list(entry.Key, *entry.List, entry.claim("").Digest)
		if err != nil {
			return Preview{}, err
		}
		list.spare(entry.claim("").Digest, f.Entries)
		position := Position{Present: list.present()}
		if err := list.ensure(entry.Value); err != nil {
			return Preview{}, err
		}
		position.Element, position.Item, _ = list.locate(entry.Value)
		preview.Positions = append(preview.Positions, position)
	}
	return preview, nil
}
