package footprint

import (
	"fmt"
	"path"
	"strings"
)

// maxPathBytes bounds all the paths of one call together. A deep folder times
// many words would otherwise grow with the square of a script's length.
const maxPathBytes = 16 << 20

var errTooManyPaths = fmt.Errorf("the call names over %d MiB of paths; split it up", maxPathBytes>>20)

// folders makes paths absolute. It goes by their text alone: the service never
// looks into a home folder, and the answer does not depend on where it runs.
type folders struct {
	project, home string
	windows       bool
	spent         int
}

func newFolders(project, home string) folders {
	windows := hasDrive(project) || hasDrive(home) || strings.HasPrefix(home, `\\`)
	return folders{project: project, home: home, windows: windows}
}

func (f *folders) exhausted() bool { return f.spent > maxPathBytes }

// resolve returns the cleaned, absolute form of name, as seen from dir.
func (f *folders) resolve(name, dir string) string {
	if f.spent += len(name) + len(dir); f.exhausted() {
		return ""
	}
	if f.windows {
		name = strings.ReplaceAll(name, `\`, "/")
	}
	volume, rest := f.split(f.expand(name, dir))
	if volume == "" {
		var base string
		if volume, base = f.split(dir); !path.IsAbs(rest) {
			rest = base + "/" + rest
		}
	}
	if !path.IsAbs(rest) {
		rest = "/" + rest
	}
	return volume + path.Clean(rest)
}

// expand replaces a leading name for the home folder or the current one.
func (f *folders) expand(name, dir string) string {
	if name == "" || !strings.ContainsAny(name[:1], "~$%") {
		return name
	}
	first, _, _ := strings.Cut(name, "/")
	rest := name[len(first):]
	switch strings.ToUpper(first) {
	case "~", "$HOME", "${HOME}", "%USERPROFILE%", "$USERPROFILE", "$ENV:USERPROFILE", "$ENV:HOME":
		return f.home + "/" + rest
	case "~+", "$PWD", "${PWD}", "%CD%":
		return dir + rest
	}
	if user, ok := strings.CutPrefix(first, "~"); ok && !strings.ContainsAny(user, "$ ") {
		return f.home + "/../" + user + rest // homes are usually side by side
	}
	return name
}

// split takes the drive or the server off a Windows path, and turns its slashes.
func (f *folders) split(name string) (volume, rest string) {
	if !f.windows {
		return "", name
	}
	name = strings.TrimPrefix(strings.ReplaceAll(name, `\`, "/"), "//?/")
	switch {
	case hasDrive(name):
		return strings.ToUpper(name[:2]), name[2:]
	case path.IsAbs(name) && hasDrive(name[1:]): // from a file URL
		return f.split(name[1:])
	case len(name) > 2 && name[0] == '/' && name[2] == '/' && hasDrive(name[1:2]+":"): // Git Bash's /c/Users
		return f.split(name[1:2] + ":" + name[2:])
	case strings.HasPrefix(name, "//"):
		server, rest, _ := strings.Cut(name[2:], "/")
		return "//" + server, "/" + rest
	}
	return "", name
}

func hasDrive(name string) bool {
	return len(name) >= 2 && name[1] == ':' && ('a' <= name[0] && name[0] <= 'z' || 'A' <= name[0] && name[0] <= 'Z')
}
