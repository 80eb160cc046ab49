package policy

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
	c := newCall(tool, project, home)
	return c.paths()
}

// call works out what a tool call names, once and only when asked.
type call struct {
	*event.Call
	folders  folders
	caseless bool // the OS finds a program in any case

	parsed         *shell.Script
	listed         []*command
	named, secrets []string
	changed        []shell.Change
}

// command is a command of the script, with its folder made absolute.
type command struct {
	*shell.Command
	dir     string
	named   []string
	changed []shell.Change
}

func newCall(tool *event.Call, project, home string) call {
	return call{Call: tool, folders: newFolders(project, home)}
}

func (c *call) script() *shell.Script {
	if c.parsed == nil {
		c.parsed = &shell.Script{}
		if c.Script != "" {
			*c.parsed = shell.Parse(c.Script, c.Dialect)
		}
	}
	return c.parsed
}

func (c *call) commands() []*command {
	if parsed := c.script().Commands; len(c.listed) < len(parsed) {
		c.listed = make([]*command, len(parsed))
		start := c.folders.resolve(cmp.Or(localFile(c.Dir), c.Dir), c.folders.project)
		for i := range parsed {
			if c.caseless {
				parsed[i].Argv[0] = strings.ToLower(parsed[i].Argv[0])
			}
			c.listed[i] = &command{Command: &parsed[i], dir: c.folders.resolve(parsed[i].Dir, start)}
		}
	}
	return c.listed
}

// resolve adds the absolute form of each name to paths.
func (c *call) resolve(paths []string, dir string, names ...string) []string {
	for _, name := range names {
		if name != "" && !c.folders.exhausted() {
			paths = append(paths, c.folders.resolve(name, dir))
		}
	}
	return paths
}

func (c *call) paths() []string {
	if c.named != nil {
		return c.named
	}
	paths := c.resolve(make([]string, 0, len(c.Paths)+2*len(c.commands())), c.folders.project, c.Paths...)
	for _, address := range c.URLs {
		paths = c.resolve(paths, c.folders.project, localFile(address))
	}
	for _, command := range c.commands() {
		paths = append(paths, c.pathsIn(command)...)
	}
	slices.Sort(paths)
	c.named = slices.Compact(paths)
	return c.named
}

func (c *call) pathsIn(command *command) []string {
	if command.named != nil {
		return command.named
	}
	paths := make([]string, 0, len(command.Argv)-1)
	if strings.ContainsAny(command.Path, `/\`) { // a bare name is looked up on PATH
		paths = c.resolve(paths, command.dir, command.Path)
	}
	paths = c.resolve(paths, command.dir, command.Reads...)
	paths = c.resolve(paths, command.dir, command.Writes...)
	options := true
	for _, word := range arguments(command.Command) {
		if options && word == "--" {
			options = false
			continue
		}
		whole, value := readings(word, options)
		paths = c.resolve(paths, command.dir, whole, value)
	}
	command.named = paths
	return paths
}

// credentials returns those of the paths that are credential files.
func (c *call) credentials() []string {
	if c.secrets == nil {
		c.secrets = []string{}
		for _, path := range c.paths() {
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
