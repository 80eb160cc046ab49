package policy

import (
	"net/url"
	"slices"
	"strings"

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
	folders folders
	parsed  *shell.Script
	named   []string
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

func (c *call) paths() []string {
	if c.named != nil {
		return c.named
	}
	var paths []string
	add := func(dir string, names ...string) {
		for _, name := range names {
			if name != "" && !c.folders.exhausted() {
				paths = append(paths, c.folders.resolve(name, dir))
			}
		}
	}
	add(c.folders.project, c.Paths...)
	for _, address := range c.URLs {
		add(c.folders.project, localFile(address))
	}
	for _, command := range c.script().Commands {
		dir := c.folders.resolve(command.Dir, c.folders.project)
		if strings.ContainsAny(command.Path, `/\`) { // a bare name is looked up on PATH
			add(dir, command.Path)
		}
		add(dir, command.Reads...)
		add(dir, command.Writes...)
		options := true
		for _, word := range arguments(command) {
			if options && word == "--" {
				options = false
				continue
			}
			whole, value := pathsIn(word, options)
			add(dir, whole, value)
		}
	}
	slices.Sort(paths)
	c.named = slices.Compact(paths)
	return c.named
}

// arguments returns a command's words, unless it only prints them.
func arguments(command shell.Command) []string {
	if len(command.Argv) == 0 || command.Argv[0] == "echo" || command.Argv[0] == "printf" {
		return nil
	}
	return command.Argv[1:]
}

// pathsIn returns the readings of a word as a path: the word itself, and the
// value in forms such as --file=x, if=x, -o/x and @x. Either may be empty.
func pathsIn(word string, options bool) (whole, value string) {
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

func (c *call) urls() []string {
	urls := slices.Clone(c.URLs)
	for _, command := range c.script().Commands {
		for _, word := range arguments(command) {
			if address := urlIn(word); address != "" {
				urls = append(urls, address)
			}
		}
	}
	slices.Sort(urls)
	return slices.Compact(urls)
}

// urlIn returns the URL that a word is, or that it gives an option, or "".
func urlIn(word string) string {
	before, _, found := strings.Cut(word, "://")
	start := strings.LastIndexByte(before, '=') + 1
	if !found || start == len(before) || strings.ContainsAny(before, " \t\n/") {
		return ""
	}
	return word[start:]
}

// localFile returns the path of a file URL, or "".
func localFile(address string) string {
	if parsed, err := url.Parse(address); err == nil && parsed.Scheme == "file" {
		return parsed.Path
	}
	return ""
}

// splitURL reads only up to the end of the host, so that a flaw after it cannot
// hide the host. One that clients would read in different ways is left empty.
func splitURL(address string) (scheme, host string) {
	scheme, rest, found := strings.Cut(strings.TrimSpace(address), "://")
	if !found || strings.ContainsAny(scheme, "/?#") {
		scheme, rest = "", strings.TrimSpace(address)
	}
	if end := strings.IndexAny(rest, "/?#"); end >= 0 {
		rest = rest[:end]
	}
	parsed, err := url.Parse("//" + rest[strings.LastIndexByte(rest, '@')+1:])
	if err == nil && !strings.Contains(rest, `\`) && !strings.Contains(parsed.Host, "$") {
		host = strings.TrimSuffix(strings.ToLower(parsed.Hostname()), ".")
	}
	return strings.ToLower(scheme), host
}
