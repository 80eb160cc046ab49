package programs

import (
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"halofy-agent/hosts"
	"halofy-agent/hosts/edit"
	"halofy-agent/protocol/input"
)

const (
	versionSlot = "{version}"
	// versionPattern leaves out the platform, which installers also append with a hyphen.
	versionPattern = `\d+\.\d+\.\d+(?:-(?:alpha|beta|rc|pre|preview|dev|nightly|next|canary)(?:\.?\d+)*)?`
	// maxShim is the size of the largest script that is searched for the package that it starts.
	maxShim = 16 << 10
)

// follow returns the file that a command stands for, through links and the shims of package managers.
func follow(spec hosts.Spec, path string) string {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return path
	}
	if spec.Program.Package == "" {
		return target
	}
	behind := shimmed(spec.Program.Package, target)
	if filepath.Base(target) == "volta-shim" {
		behind = filepath.Join(path, "../../tools/image/packages", spec.Program.Package, "bin", spec.Program.Command)
	}
	if resolved, err := filepath.EvalSymlinks(behind); behind != "" && err == nil {
		return resolved
	}
	return target
}

// shimmed returns the file of a package that a script by pnpm, or by npm on Windows, starts.
func shimmed(pkg, script string) string {
	text, _ := input.File(script, maxShim) // unreadable, it names nothing
	start := regexp.MustCompile(`"(?:\$basedir|%~dp0|%dp0%)/([^"]*node_modules/` + regexp.QuoteMeta(pkg) + `/[^"]+)"`)
	match := start.FindStringSubmatch(strings.ReplaceAll(string(text), `\`, "/"))
	if match == nil {
		return ""
	}
	return filepath.Join(filepath.Dir(script), match[1])
}

// recognize tells the layout and version of an executable, given with its links followed.
func recognize(spec hosts.Spec, executable string) (Program, bool) {
	program := Program{Host: spec.Name, Path: executable}
	path := strings.TrimSuffix(strings.TrimSuffix(filepath.ToSlash(executable), ".exe"), ".cmd")
	if folder := packageFolder(spec.Program.Package, path); folder != "" {
		program.Layout, program.Version = managerOf(path), manifestVersion(filepath.Join(folder, "package.json"))
		return program, true
	}
	for _, layout := range spec.Program.Layouts {
		match := lies(path, layout.Path)
		if match == nil {
			continue
		}
		if program.Layout = layout.Name; len(match) > 1 {
			program.Version = match[1]
		} else if layout.Manifest != "" {
			program.Version = manifestVersion(filepath.Join(filepath.Dir(executable), layout.Manifest))
		}
		return program, true
	}
	return program, false
}

// lies matches the end of a path with that of a layout. The version, if there is one, is second.
func lies(file, layout string) []string {
	flags := ""
	if runtime.GOOS == "windows" {
		flags = "(?i)"
	}
	// Every process is held against every layout, and most differ too plainly to need an expression.
	name := strings.ReplaceAll(path.Base(layout), versionSlot, "*")
	if alike, _ := path.Match(strings.ToLower(name), strings.ToLower(path.Base(file))); !alike {
		return nil
	}
	pattern := strings.NewReplacer(`\*`, `[^/]*`, regexp.QuoteMeta(versionSlot), "("+versionPattern+")").
		Replace(regexp.QuoteMeta(layout))
	return regexp.MustCompile(flags + "/" + pattern + "$").FindStringSubmatch(file)
}

// packageFolder returns the folder of the npm package, or of its build for one platform, that path is in.
func packageFolder(pkg, path string) string {
	if pkg == "" || !strings.Contains(path, "/node_modules/"+pkg) {
		return ""
	}
	return regexp.MustCompile(`^.*/node_modules/` + regexp.QuoteMeta(pkg) + `(-(linux|darwin|win32)-[^/]+)?/`).
		FindString(path)
}

// managerOf names what put an npm package at path.
func managerOf(path string) string {
	for _, name := range []string{"pnpm", "bun", "yarn", "volta", "nvm", "fnm", "asdf", "mise"} {
		if strings.Contains(path, "/"+name+"/") || strings.Contains(path, "/."+name+"/") {
			return name
		}
	}
	return "npm"
}

func manifestVersion(path string) string {
	var version string // an unreadable manifest has none
	switch filepath.Ext(path) {
	case ".json":
		manifest, _ := edit.Read(path, edit.JSON)
		version, _ = manifest["version"].(string)
	case ".plist":
		manifest, _ := edit.ReadPropertyList(path)
		version, _ = manifest["CFBundleShortVersionString"].(string)
	default:
		text, _ := input.File(path, input.MaxSmall)
		version = string(text)
	}
	return versionIn(version)
}

func versionIn(text string) string { return regexp.MustCompile(versionPattern).FindString(text) }
