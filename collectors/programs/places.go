package programs

import (
	"cmp"
	"path"
	"path/filepath"
	"runtime"
	"strings"

	"halofy-agent/hosts"
)

// manager is a package or version manager, with the folders where it puts commands.
type manager struct {
	variable string   // moves its own folder
	folder   string   // its own folder, below the home
	bins     []string // patterns below that
}

// managers are searched because PATH is bare at login, before a shell has set it up.
func managers() []manager {
	fnm := []string{"node-versions/*/installation/bin", "node-versions/*/installation"}
	return []manager{
		{"", ".", []string{".local/bin", "bin", "node_modules/.bin", ".npm-global/bin", ".npm-packages/bin"}},
		{"", ".", []string{".nix-profile/bin", ".yarn/bin", "scoop/shims", "AppData/Local/Microsoft/WinGet/Links"}},
		{"NPM_CONFIG_PREFIX", "AppData/Roaming/npm", []string{"bin", "."}},
		{"PNPM_HOME", ".local/share/pnpm", []string{".", "bin"}},
		{"", ".", []string{"Library/pnpm", "Library/pnpm/bin", "AppData/Local/pnpm"}},
		{"BUN_INSTALL", ".bun", []string{"bin"}},
		{"NVM_DIR", ".nvm", []string{"versions/node/*/bin"}},
		{"", ".config/nvm", []string{"versions/node/*/bin"}},
		{"NVM_HOME", "AppData/Roaming/nvm", []string{"v*"}},
		{"FNM_DIR", ".local/share/fnm", fnm},
		{"", ".fnm", fnm},
		{"", "Library/Application Support/fnm", fnm},
		{"", "AppData/Roaming/fnm", fnm},
		{"VOLTA_HOME", ".volta", []string{"bin"}},
		{"ASDF_DATA_DIR", ".asdf", []string{"installs/*/*/bin"}},
		{"MISE_DATA_DIR", ".local/share/mise", []string{"installs/*/*/bin", "installs/*/*"}},
	}
}

// places lists where to look, in order of precedence.
func (f *Finder) places(spec hosts.Spec, env hosts.Env) []place {
	var places []place
	if spec.Program.Command != "" {
		places = f.commandPlaces(spec, env)
	}
	for _, layout := range spec.Program.Layouts {
		for _, folder := range f.folders(layout.Below, spec, env) {
			places = append(places, place{folder, layout.Path})
		}
	}
	return places
}

func (f *Finder) commandPlaces(spec hosts.Spec, env hosts.Env) (places []place) {
	command := spec.Program.Command
	for _, folder := range filepath.SplitList(variable(env, "PATH")) {
		places = append(places, place{folder, command})
	}
	for _, m := range managers() {
		for _, bin := range m.bins {
			folder := cmp.Or(variable(env, m.variable), filepath.Join(env.Home, m.folder))
			places = append(places, place{folder, path.Join(bin, command)})
		}
	}
	for _, prefix := range append(f.folders(hosts.InHomebrew, spec, env), f.rooted("/usr")) {
		places = append(places, place{prefix, "bin/" + command})
	}
	return places
}

func (f *Finder) folders(kind hosts.Place, spec hosts.Spec, env hosts.Env) []string {
	switch kind {
	case hosts.InProfile:
		return []string{spec.Profile(env)}
	case hosts.InHomebrew:
		return []string{
			variable(env, "HOMEBREW_PREFIX"),
			f.rooted("/opt/homebrew"), f.rooted("/usr/local"), f.rooted("/home/linuxbrew/.linuxbrew"),
		}
	case hosts.InApplications:
		if runtime.GOOS == "windows" {
			local := cmp.Or(variable(env, "LOCALAPPDATA"), filepath.Join(env.Home, "AppData", "Local"))
			return []string{
				filepath.Join(local, "Programs"), local, f.rooted(cmp.Or(variable(env, "ProgramFiles"), `C:\Program Files`)),
			}
		}
		return []string{
			filepath.Join(env.Home, "Applications"), f.rooted("/Applications"), f.rooted("/usr/share"), f.rooted("/opt"),
		}
	case hosts.InExtensions:
		var folders []string
		for _, editor := range []string{".vscode", ".vscode-insiders", ".vscode-oss", ".cursor", ".windsurf"} {
			for _, remote := range []string{"", "-server"} {
				folders = append(folders, filepath.Join(env.Home, editor+remote, "extensions"))
			}
		}
		return folders
	}
	return []string{env.Home}
}

func (f *Finder) rooted(folder string) string { return hosts.Target{Root: f.Root}.Rooted(folder) }

func variable(env hosts.Env, name string) string {
	if runtime.GOOS == "windows" { // where PATH is usually spelled Path
		for key, value := range env.Vars {
			if strings.EqualFold(key, name) {
				return value
			}
		}
	}
	return env.Vars[name]
}
