// Package config works out the service's settings, and where each came from.
//
// On a managed device, what the organization set wins: Group Policy, then the
// installer's properties or a configuration profile, then agent.yaml. Otherwise
// a flag beats the environment, which beats the file. Each setting is taken from
// the highest source that gives it a value, under the same name in all of them.
//
// Nothing is cached. The sources are a few hundred bytes, and the service reads
// them every few seconds, so they may arrive before or after the package.
package config

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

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

// Variable names a setting in the environment. A service keeps the variables that it was started with.
func Variable(name string) string { return "HALOFY_" + strings.ToUpper(name) }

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

// Shown returns the settings as any account may see them: without the token or the proxy's credentials.
func (s Settings) Shown() map[string]Setting {
	const mask = "********"
	shown := maps.Clone(s)
	if token, set := s[EnrollToken]; set {
		shown[EnrollToken] = Setting{mask, token.Source}
	}
	// Not by parsing: an address that does not parse has a password all the same.
	proxy := s[Proxy]
	if at := strings.LastIndexByte(proxy.Value, '@'); at >= 0 {
		scheme := ""
		if name, _, found := strings.Cut(proxy.Value[:at], "://"); found && !strings.Contains(name, ":") {
			scheme = name + "://"
		}
		shown[Proxy] = Setting{scheme + mask + proxy.Value[at:], proxy.Source}
	}
	return shown
}

// Load reads the settings of the service at place. server is the flag of that name.
func Load(place ipc.Place, server string) (Settings, error) {
	flags, env := given{Server: {server, "--server"}}, given{}
	for _, name := range Names() {
		env[name] = Setting{os.Getenv(Variable(name)), Variable(name)}
	}
	if place.Managed() {
		return Merge(append(stored(place), flags, env)...)
	}
	return Merge(append([]Source{flags, env}, stored(place)...)...)
}

// Merge reads sources, of which the first ranks highest.
func Merge(sources ...Source) (Settings, error) {
	settings := Settings{}
	for _, source := range slices.Backward(sources) {
		layer, err := source.Read()
		if err != nil {
			return nil, err
		}
		for name, setting := range layer {
			if setting.Value = strings.TrimSpace(setting.Value); setting.Value != "" {
				settings[name] = setting
			}
		}
	}
	// Refused, and not just masked: in use, it would go to DNS, into errors and into the snapshot.
	for _, name := range Names() {
		if s := settings[name]; name != EnrollToken && uplink.MaskTokens(s.Value) != s.Value {
			return nil, fmt.Errorf("%s: %s holds an enrollment token; that belongs in %s", s.Source, name, EnrollToken)
		}
	}
	if setting, set := settings[Server]; set {
		address, err := uplink.Normalize(setting.Value)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", setting.Source, err)
		}
		settings[Server] = Setting{address, setting.Source}
	}
	return settings, nil
}

// Protect closes the sources of the service at place to other accounts. It writes
// only to those that are open, and so can be called with every Load.
//
// It cannot reach the copies that the OS keeps: macOS shows a profile's values to
// any account that asks for the installed profiles, and every account of a domain
// can read its Group Policy files. Nor can it undo a read made before its first call.
func Protect(place ipc.Place) error {
	var failures error
	for _, source := range stored(place) {
		failures = errors.Join(failures, source.Protect())
	}
	return failures
}

func stored(place ipc.Place) []Source {
	if place.Managed() {
		return append(managed(), File(place.Config()))
	}
	return []Source{File(place.Config())}
}
