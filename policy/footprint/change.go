package footprint

import (
	"slices"
	"strings"

	"halofy-agent/policy/shell"
	"halofy-agent/protocol/event"
)

// Changes returns what a call would write, move or delete, as far as its text shows.
func (c *Call) Changes() []shell.Change {
	if c.changed != nil {
		return c.changed
	}
	c.changed = []shell.Change{}
	// A shell call has paths of its own only where the host applies a patch in it.
	if writes, removes := c.effect(); writes {
		for _, path := range c.resolve(nil, c.folders.project, c.Paths...) {
			c.changed = append(c.changed, shell.Change{Path: path, Tree: removes})
		}
	}
	for _, command := range c.Commands() {
		c.changed = append(c.changed, c.ChangesBy(command)...)
	}
	return c.changed
}

// effect says what a tool does to the paths in its arguments. Of a tool that no
// adapter knows, only the name tells.
func (c *Call) effect() (writes, removes bool) {
	if c.Kind != event.MCP && c.Kind != event.Other {
		return c.Kind == event.Write || c.Kind == event.Shell, false
	}
	name := strings.ToLower(c.Name)
	if c.Target != "" {
		name = strings.ToLower(c.Target)
	}
	says := func(verbs ...string) bool {
		return slices.ContainsFunc(verbs, func(verb string) bool { return strings.Contains(name, verb) })
	}
	removes = says("delete", "move", "rename")
	return removes || says("write", "edit", "create", "append", "insert", "patch", "replace", "save", "update"), removes
}

// ChangesBy returns those of the changes that one command makes.
func (c *Call) ChangesBy(command *Command) []shell.Change {
	if command.changed != nil {
		return command.changed
	}
	command.changed = []shell.Change{}
	if command.Contained() {
		return command.changed
	}
	for _, change := range command.Changes() {
		if change.Path = c.folders.resolve(change.Path, command.Folder); !isStream(change.Path) {
			command.changed = append(command.changed, change)
		}
	}
	return command.changed
}

// Redirected returns the files, as Paths would, that a script sends text into by a redirection or with tee.
func Redirected(tool *event.Call, project, home string) []string {
	redirects := strings.Count(tool.Script, ">") > strings.Count(tool.Script, "2>&1")
	if !redirects && !strings.Contains(tool.Script, "tee") {
		return nil
	}
	var paths []string
	c := Of(tool, project, home)
	for _, command := range c.Commands() {
		if paths = c.resolve(paths, command.Folder, command.Writes...); command.Argv[0] == "tee" {
			paths = append(paths, c.NamedBy(command)...)
		}
	}
	return slices.DeleteFunc(paths, isStream)
}

// isStream reports whether writing to a path changes no file.
func isStream(path string) bool {
	name, isDevice := strings.CutPrefix(path, "/dev/")
	return path == "" || isDevice && (name == "null" || name == "tty" || strings.HasPrefix(name, "std") ||
		strings.HasPrefix(name, "fd/"))
}
