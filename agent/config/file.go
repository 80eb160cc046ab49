package config

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/goccy/go-yaml"
	"howett.net/plist"

	"halofy-agent/protocol/input"
)

const maxFile = 64 << 10

// File is the path of an agent.yaml.
type File string

// Read implements Source.
func (f File) Read() (Settings, error) {
	data, err := read(string(f))
	if err != nil || data == nil {
		return nil, err
	}
	if err := input.CheckYAML(string(data)); err != nil {
		return nil, fmt.Errorf("%s is %w; expected one `name: value` for each setting", f, err)
	}
	var values map[string]string
	if err := yaml.Unmarshal(data, &values); err != nil {
		// The parser's own message quotes the lines around the mistake, and with them the token.
		if at, ok := errors.AsType[yaml.Error](err); ok && at.GetToken() != nil {
			return nil, fmt.Errorf("%s, line %d: expected one `name: value` for each setting%s",
				f, at.GetToken().Position.Line, input.Pasted(string(data)))
		}
		return nil, fmt.Errorf("%s: expected one `name: value` for each setting", f)
	}
	return named(string(f), values)
}

// Protect implements Source.
func (f File) Protect() error { return protect(string(f)) }

// Profile is the path of the property list into which macOS unpacks a configuration profile.
type Profile string

// Read implements Source.
func (p Profile) Read() (Settings, error) {
	data, err := read(string(p))
	if err != nil || data == nil {
		return nil, err
	}
	var payload map[string]any
	if _, err := plist.Unmarshal(data, &payload); err != nil {
		return nil, fmt.Errorf("%s is not a property list of settings; install the configuration profile again", p)
	}
	values := map[string]string{}
	for key, value := range payload {
		if strings.HasPrefix(key, "Payload") || strings.HasPrefix(key, "_") {
			continue // the bookkeeping of macOS and of the MDM
		}
		text, ok := value.(string)
		if !ok {
			return nil, notText(string(p), key)
		}
		values[key] = text
	}
	return named(string(p), values)
}

// Protect implements Source.
func (p Profile) Protect() error { return protect(string(p)) }

// read returns nil for a file that is missing or empty.
func read(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a file; move it out of the way", path)
	case info.Size() > maxFile:
		return nil, fmt.Errorf("%s is %w", path, input.TooLarge(maxFile))
	}
	if err := trust(path); err != nil {
		return nil, err
	}
	data, err := input.Text(path, maxFile)
	if err != nil || len(bytes.TrimSpace(data)) == 0 {
		return nil, err
	}
	return data, nil
}

func protect(path string) error {
	if err := restrict(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("other accounts may be able to read %s: %w", path, err)
	}
	return nil
}
