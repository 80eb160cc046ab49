package ctl

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"halofy-agent/protocol/durable"
	"halofy-agent/protocol/input"
)

const loginFormat = 1

// savedLogin is what `halofyctl login` keeps. Its token is only ever sent to its server.
type savedLogin struct {
	Version int    `json:"version"`
	Server  string `json:"server"`
	Token   string `json:"token"`
	CAFile  string `json:"ca_file,omitempty"`
}

func (s *settings) loginFile() (string, error) {
	dir := cmp.Or(s.getenv("XDG_CONFIG_HOME"), s.getenv("LOCALAPPDATA"))
	if home := s.getenv("HOME"); dir == "" && home != "" {
		dir = filepath.Join(home, ".config")
	}
	if dir == "" {
		return "", errors.New("there is no folder to keep the sign-in in; set HOME or XDG_CONFIG_HOME")
	}
	return filepath.Join(dir, "halofy", "halofyctl.json"), nil
}

// savedLogin returns an empty one if there is none.
func (s *settings) savedLogin() (saved savedLogin, err error) {
	path, _ := s.loginFile() // with no folder it is empty, and names no file
	data, err := input.Text(path, input.MaxSmall)
	if errors.Is(err, fs.ErrNotExist) {
		return saved, nil
	}
	if err == nil && (json.Unmarshal(data, &saved) != nil || saved.Version != loginFormat) {
		return savedLogin{}, fmt.Errorf("%s is damaged, or from a later release; run `halofyctl login` again", path)
	}
	return saved, err
}

func (s *settings) saveLogin(saved savedLogin) error {
	path, err := s.loginFile()
	if err != nil {
		return err
	}
	if saved.Version = loginFormat; saved.CAFile != "" {
		if saved.CAFile, err = filepath.Abs(saved.CAFile); err != nil {
			return err
		}
	}
	data, err := json.Marshal(saved)
	if err := cmp.Or(err, os.MkdirAll(filepath.Dir(path), 0o700)); err != nil {
		return err
	}
	return durable.WriteFile(path, data, 0o600)
}
