package hosts

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
)

// RealPath follows the links in a path, whose last parts need not exist yet.
func RealPath(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(RealPath(parent), filepath.Base(path))
	}
	return path
}

// Existing is Transcriber.Locate for a session that has one file, of a known name.
func Existing(folder fs.FS, name string) ([]Transcript, error) {
	switch _, err := fs.Stat(folder, name); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	}
	return []Transcript{{Path: name}}, nil
}

// InSomeProject is Transcriber.Locate for a host that has a folder for each project. It returns what look finds
// in the first that has anything.
func InSomeProject(folder fs.FS, look func(project string) ([]Transcript, error)) ([]Transcript, error) {
	projects, failure := fs.ReadDir(folder, ".")
	for _, project := range projects {
		if !project.IsDir() { // a link leads to another project, or out of the folder
			continue
		}
		files, err := look(project.Name())
		if len(files) > 0 {
			return files, err
		}
		failure = cmp.Or(failure, err)
	}
	return nil, failure
}
