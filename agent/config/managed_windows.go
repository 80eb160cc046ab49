package config

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"

	"halofy-agent/protocol/acl"
)

// managed is Group Policy, and then what the installer made of its properties.
func managed() []Source {
	return []Source{machineKey(`SOFTWARE\Policies\Halofy\Agent`), machineKey(`SOFTWARE\Halofy\Agent`)}
}

// machineKey is a registry key below HKEY_LOCAL_MACHINE.
type machineKey string

func (k machineKey) name() string { return `HKLM\` + string(k) }

func (k machineKey) Read() (Settings, error) {
	key, err := registry.OpenKey(registry.LOCAL_MACHINE, string(k), registry.QUERY_VALUE)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", k.name(), err)
	}
	defer key.Close()
	names, err := key.ReadValueNames(0)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", k.name(), err)
	}
	values := map[string]string{}
	for _, name := range names {
		if name == "" || strings.HasPrefix(name, "**") {
			continue // the key's default value, and Group Policy's notes to itself
		}
		text, kind, err := key.GetStringValue(name)
		if err == nil && kind == registry.EXPAND_SZ {
			text, err = registry.ExpandString(text)
		}
		if errors.Is(err, registry.ErrUnexpectedType) {
			return nil, notText(k.name(), name)
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", k.name(), err)
		}
		values[name] = text
	}
	return named(k.name(), values)
}

func (k machineKey) Protect() error {
	err := acl.Restrict(`MACHINE\`+string(k), windows.SE_REGISTRY_KEY)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("other accounts may be able to read %s: %w", k.name(), err)
	}
	return nil
}
