// Package footprint works out what a tool call touches: its commands, the paths and URLs that it names, and the
// files that it would change. Policy's input is built from that, and so are the checks for excluded folders,
// credential files and managed skills, which therefore agree on what a path is.
//
// It goes by the call's text alone, and opens nothing. A hook waits for it, so each answer is worked out once, and
// only when it is asked for. Package shell takes scripts apart.
package footprint

import (
	"cmp"
	"slices"
	"strings"

	"halofy-agent/policy/detect"
	"halofy-agent/policy/shell"
	"halofy-agent/protocol/event"
)

// maxPathWord is the longest word of a command that an OS would open.
const maxPathWord = 4096

// Paths returns the files and folders that a call may name: cleaned, absolute,
// sorted and with forward slashes. Any operand of a shell command may be a file,
// so each one counts.
func Paths(tool *event.Call, project, home string) []string {
	if tool == nil {
		return nil
	}
	c := Of(tool, project, home)
	return c.Named()
}

// Call is a tool call, and what has been worked out about it.
type Call struct {
	*event.Call
	// Caseless says that the OS finds a program by its name in any case.
	Caseless bool

	folders        folders
	parsed         *shell.Script
	listed         []*Command
	named, secrets []string
	changed        []shell.Change
}

// Command is a command of the script.
type Command struct {
	*shell.Command
	// Folder is the absolute form of Dir.
	Folder string

	named   []string
	changed []shell.Change
}

// Of returns the footprint of a call that is made in a project. Without a call, it can only clean folders.
func Of(tool *event.Call, project, home string) Call {
	return Call{Call: tool, folders: newFolders(project, home)}
}

// Err says that the call names too many paths, and so that some are missing from the answers so far.
func (c *Call) Err() error {
	if c.folders.exhausted() {
		return errTooManyPaths
	}
	return nil
}

// Clean returns a folder in the form of the call's paths, and leaves an unknown one empty.
func (c *Call) Clean(folder string) string {
	if folder == "" {
		return ""
	}
	return c.folders.resolve(folder, "/")
}

// Absolute returns the paths that some names stand for in a command's folder.
func (c *Call) Absolute(command *Command, names []string) []string {
	return c.resolve(nil, command.Folder, names...)
}

// Parsed returns the script, taken apart.
func (c *Call) Parsed() *shell.Script {
	if c.parsed == nil {
		c.parsed = &shell.Script{}
		if c.Script != "" {
			*c.parsed = shell.Parse(c.Script, c.Dialect)
		}
	}
	return c.parsed
}

// Commands returns every simple command of the script.
func (c *Call) Commands() []*Command {
	if parsed := c.Parsed().Commands; len(c.listed) < len(parsed) {
		c.listed = make([]*Command, len(parsed))
		start := c.folders.resolve(cmp.Or(localFile(c.Dir), c.Dir), c.folders.project)
		for i := range parsed {
			if c.Caseless {
				parsed[i].Argv[0] = strings.ToLower(parsed[i].Argv[0])
			}
			c.listed[i] = &Command{Command: &parsed[i], Folder: c.folders.resolve(parsed[i].Dir, start)}
		}
	}
	return c.listed
}

// resolve adds the absolute form of each name to paths.
func (c *Call) resolve(paths []string, dir string, names ...string) []string {
	for _, name := range names {
		if name != "" && !c.folders.exhausted() {
			paths = append(paths, c.folders.resolve(name, dir))
		}
	}
	return paths
}

// Named is Paths for this call.
func (c *Call) Named() []string {
	if c.named != nil {
		return c.named
	}
	paths := c.resolve(make([]string, 0, len(c.Paths)+2*len(c.Commands())), c.folders.project, c.Paths...)
	for _, address := range c.URLs {
		paths = c.resolve(paths, c.folders.project, localFile(address))
	}
	for _, command := range c.Commands() {
		paths = append(paths, c.NamedBy(command)...)
	}
	slices.Sort(paths)
	c.named = slices.Compact(paths)
	return c.named
}

// NamedBy returns the paths that one command may name, in its own order.
func (c *Call) NamedBy(command *Command) []string {
	if command.named != nil {
		return command.named
	}
	paths := make([]string, 0, len(command.Argv)-1)
	if strings.ContainsAny(command.Path, `/\`) { // a bare name is looked up on PATH
		paths = c.resolve(paths, command.Folder, command.Path)
	}
	paths = c.resolve(paths, command.Folder, command.Reads...)
	paths = c.resolve(paths, command.Folder, command.Writes...)
	options := true
	for _, word := range arguments(command.Command) {
		if options && word == "--" {
			options = false
			continue
		}
		whole, value := readings(word, options)
		paths = c.resolve(paths, command.Folder, whole, value)
	}
	command.named = paths
	return paths
}

// Credentials returns those of the paths that are credential files.
func (c *Call) Credentials() []string {
	if c.secrets == nil {
		c.secrets = []string{}
		for _, path := range c.Named() {
			if detect.CredentialFile(path) {
				c.secrets = append(c.secrets, path)
			}
		}
	}
	return c.secrets
}

// arguments returns a command's words, unless it only prints them.
func arguments(command *shell.Command) []string {
	if len(command.Argv) == 0 || command.Argv[0] == "echo" || command.Argv[0] == "printf" {
		return nil
	}
	return command.Argv[1:]
}

// readings returns the ways to read a word as a path: the word itself, and the
// value in forms such as --file=x, if=x, -o/x and @x. Either may be empty.
func readings(word string, options bool) (whole, value string) {
	if len(word) > maxPathWord || strings.Contains(word, "\n") {
		return "", ""
	}
	if address := urlIn(word); address != "" {
		return localFile(address), ""
	}
	name, value, assigns := strings.Cut(word, "=")
	isOption := options && strings.HasPrefix(word, "-")
	switch {
	case assigns && !strings.ContainsAny(name, ` /\`):
		value = strings.TrimPrefix(value, "@")
	case strings.HasPrefix(word, "@"):
		value = word[1:]
	case isOption && len(word) > 2 && strings.ContainsAny(word[2:3], "/~.@"):
		value = strings.TrimPrefix(word[2:], "@")
	default:
		value = ""
	}
	if isOption {
		return "", value
	}
	return word, value
}
