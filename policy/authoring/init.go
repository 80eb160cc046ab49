package authoring

import (
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

//go:embed all:starter
var starterFiles embed.FS

// Init writes a starter policy into dir, which it makes if need be, and returns
// the names of the files. If any of them is there already, it writes nothing.
func Init(dir string) (files []string, err error) {
	starter, err := fs.Sub(starterFiles, "starter")
	if err != nil {
		return nil, err
	}
	err = fs.WalkDir(starter, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		files = append(files, name)
		path := filepath.Join(dir, filepath.FromSlash(name))
		if _, err := os.Lstat(path); err == nil {
			return fmt.Errorf("%s exists, so nothing was written; name a new folder", path)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if err := os.CopyFS(dir, starter); err != nil {
		return nil, fmt.Errorf("%w; name a folder that you can write to", err)
	}
	return files, nil
}
