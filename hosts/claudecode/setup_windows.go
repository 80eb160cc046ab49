package claudecode

import (
	"errors"
	"fmt"

	"golang.org/x/sys/windows/registry"

	"halofy-agent/hosts"
	"halofy-agent/hosts/edit"
)

// registrySource reads the machine's policy key. The account's own ranks below the files.
func registrySource(target hosts.Target) (source, error) {
	const path = `SOFTWARE\Policies\ClaudeCode`
	if target.Root != "" {
		return source{}, nil // the registry is under no other root
	}
	var text string
	key, err := registry.OpenKey(registry.LOCAL_MACHINE, path, registry.QUERY_VALUE)
	if err == nil {
		defer key.Close()
		text, _, err = key.GetStringValue("Settings")
	}
	s := source{name: `HKLM\` + path}
	if err != nil && !errors.Is(err, registry.ErrNotExist) {
		return s, fmt.Errorf("read %s: %w", s.name, err)
	}
	s.settings, err = edit.Decode(s.name, edit.JSON, text)
	return s, err
}
