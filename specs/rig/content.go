//go:build unix

package rig

import (
	"errors"
	"os"
	"path/filepath"
)

// Skill returns the SKILL.md of a skill.
func Skill(name, description, text string) string {
	return "---\nname: " + name + "\ndescription: " + description + "\n---\n\n" + text + "\n"
}

// PublishContent publishes a folder of these files, by path, as "instructions", "skills" or "knowledge".
// It returns what halofyctl printed.
func (s *Server) PublishContent(kind, team string, files map[string]string, flags ...string) (string, error) {
	dir := filepath.Join(s.Dir, kind)
	err := os.RemoveAll(dir)
	for name, text := range files {
		path := filepath.Join(dir, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600))
	}
	if err != nil {
		return "", err
	}
	return s.Ctl(append([]string{kind, "publish", dir, "--team", team}, flags...)...)
}
