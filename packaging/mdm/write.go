package mdm

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"halofy-agent/protocol/durable"
)

// Path returns where Write puts the file.
func (f File) Path(dir string) string { return filepath.Join(dir, filepath.FromSlash(f.Name)) }

// Vacant returns an error that wraps fs.ErrExist if Write would change a file that is there.
func Vacant(dir string, files []File) error {
	var taken []string
	for _, file := range files {
		content, err := os.ReadFile(file.Path(dir))
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return err
		case !bytes.Equal(content, file.Content):
			taken = append(taken, file.Path(dir))
		}
	}
	if taken != nil {
		return fmt.Errorf("%s: %w", strings.Join(taken, ", "), fs.ErrExist)
	}
	return nil
}

// Write puts files in dir, over any that are there. Only their owner can read those with secrets.
func Write(dir string, files []File) error {
	for _, file := range files {
		mode := fs.FileMode(0o644)
		if file.Secret {
			mode = 0o600
		}
		if err := os.MkdirAll(filepath.Dir(file.Path(dir)), 0o755); err != nil {
			return err
		}
		if err := durable.WriteFile(file.Path(dir), file.Content, mode); err != nil {
			return err
		}
	}
	return nil
}

// WriteSamples writes every system's files with placeholders, and the fragments in hosts/.
func WriteSamples(dir string) error {
	for _, system := range Systems() {
		files, err := Files(system, Settings{Server: "https://halofy.example.com", EnrollToken: "REPLACE_WITH_YOUR_TOKEN"})
		if err != nil {
			return err
		}
		for i := range files {
			files[i].Secret = false
		}
		if err := Write(filepath.Join(dir, string(system)), files); err != nil {
			return err
		}
	}
	fragments, err := Fragments()
	if err != nil {
		return err
	}
	return Write(filepath.Join(dir, "hosts"), fragments)
}
