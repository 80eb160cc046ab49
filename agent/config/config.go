// Package config works out the service's settings, and where each came from.
//
// On a managed device, what the organization set wins. Otherwise a flag beats
// the environment, which beats the file.
package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"halofy-agent/agent/ipc"
	"halofy-agent/agent/uplink"
)

// The names of the settings, as in agent.yaml.
const (
	Server      = "server"
	EnrollToken = "enroll_token"
	CAFile      = "ca_file"
	Proxy       = "proxy"
)

const maxFile = 64 << 10

// Names lists the settings.
func Names() []string { return []string{Server, EnrollToken, CAFile, Proxy} }

// Setting is one effective value.
type Setting struct {
	Value  string `json:"value"`
	Source string `json:"source"`
}

// Settings has the settings that are set, by name.
type Settings map[string]Setting

// Uplink returns the settings that say how to reach the server.
func (s Settings) Uplink() uplink.Options {
	return uplink.Options{Server: s[Server].Value, CAFile: s[CAFile].Value, Proxy: s[Proxy].Value}
}

// Load reads the settings of the service at place. server is the flag of that name.
func Load(place ipc.Place, server string) (Settings, error) {
	file, err := readFile(place.Config())
	if err != nil {
		return nil, err
	}
	flags, env := Settings{Server: {server, "--server"}}, Settings{}
	for _, name := range Names() {
		variable := "HALOFY_" + strings.ToUpper(name)
		env[name] = Setting{os.Getenv(variable), variable}
	}
	layers := []Settings{flags, env, file}
	if place.Managed() {
		layers = []Settings{file, flags, env}
	}

	settings := Settings{}
	for _, layer := range slices.Backward(layers) {
		for name, setting := range layer {
			if setting.Value = strings.TrimSpace(setting.Value); setting.Value != "" {
				settings[name] = setting
			}
		}
	}
	if setting, set := settings[Server]; set {
		if setting.Value, err = uplink.Normalize(setting.Value); err != nil {
			return nil, fmt.Errorf("%s: %w", setting.Source, err)
		}
		settings[Server] = setting
	}
	return settings, nil
}

func readFile(path string) (Settings, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err == nil && info.Size() > maxFile {
		return nil, fmt.Errorf("%s is over %d KiB", path, maxFile>>10)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	// Windows PowerShell saves UTF-16, with a byte-order mark.
	data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data)

	var values map[string]string
	if err := yaml.Unmarshal(data, &values); err != nil {
		// The parser's own message quotes the lines around the mistake, and with them the token.
		if at, ok := errors.AsType[yaml.Error](err); ok && at.GetToken() != nil {
			return nil, fmt.Errorf("%s, line %d: expected one `name: value` for each setting",
				path, at.GetToken().Position.Line)
		}
		return nil, fmt.Errorf("%s: expected one `name: value` for each setting", path)
	}
	settings := Settings{}
	for key, value := range values {
		name := strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(key))
		if !slices.Contains(Names(), name) {
			return nil, fmt.Errorf("%s: %.24q is not a setting; they are %s", path, key, strings.Join(Names(), ", "))
		}
		settings[name] = Setting{value, path}
	}
	return settings, nil
}
