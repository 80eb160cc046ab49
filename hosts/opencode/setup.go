package opencode

import (
	"cmp"
	_ "embed"
	"net/url"
	"path/filepath"
	"runtime"
	"strings"

	"halofy-agent/hosts"
	"halofy-agent/hosts/dialect"
	"halofy-agent/hosts/edit"
	"halofy-agent/hosts/plugin"
)

//go:embed plugin.js
var body string

const script = "halofy.js"

// Plan is the plugin and, machine-wide, the setting that names it.
func (host Host) Plan(target hosts.Target) ([]edit.File, error) {
	module := edit.File{
		Path: filepath.Join(target.Profile, "plugins", script), Format: edit.Whole,
		Content: plugin.JS(host.Spec(), target, plugin.Pinned(body)), Mark: plugin.Mark,
	}
	if !target.MachineWide() {
		return []edit.File{module}, nil
	}

	folder := target.Rooted(managedFolder())
	module.Path, module.Shared = filepath.Join(folder, script), true
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(module.Path), "/")}
	settings := edit.File{
		Path: filepath.Join(folder, "opencode.json"), Format: edit.JSONC, Shared: true,
		Entries: []edit.Entry{
			// An OpenCode that runs as root would add this itself, and it would stay after removal.
			{Key: []string{"$schema"}, Value: "https://opencode.ai/config.json"},
			{Key: []string{"plugin"}, Value: address.String(), List: &edit.List{Mark: `/opencode/halofy\.js$`}},
		},
	}
	return []edit.File{module, settings}, cmp.Or(dialect.Planted(module.Path), dialect.Planted(settings.Path))
}

// Obstacle is always nil: every level of settings adds plugins, and none can take one away.
func (Host) Obstacle(hosts.Target) error { return nil }

func managedFolder() string {
	switch runtime.GOOS {
	case "darwin":
		return "/Library/Application Support/opencode"
	case "windows":
		return dialect.ProgramData("opencode")
	}
	return "/etc/opencode"
}
