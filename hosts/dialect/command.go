package dialect

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"

	"halofy-agent/hosts"
)

// CommandMark matches a Command whose first word is our program, in any folder.
const CommandMark = `^(([^\s'"]*/|\w:/([^\s"]|"[^"]*")*)?` + hosts.HookProgram + `(\.exe)?` +
	`|(& )?'([^']|'')*[/\\]` + hosts.HookProgram + `(\.exe)?'` +
	`|"([^"\\]|\\.)*[/\\]` + hosts.HookProgram + `(\.exe)?") `

// Command returns the line that runs a hook for an event, for a host that hands it to a shell.
func Command(hook []string, event string) (string, error) {
	if !OnWindows(hook) {
		return POSIXCommand(hook, event)
	}
	words := append(slices.Clone(hook), event)
	if !plainOnWindows(words[0]) {
		words[0] = shortPath(words[0])
	}
	return WindowsCommand(words), nil
}

// OnWindows goes by the hook's path, since settings are also planned for other systems than this one.
func OnWindows(hook []string) bool {
	return strings.IndexByte(hook[0], ':') == 1 || strings.HasPrefix(hook[0], `\\`)
}

// POSIXCommand is Command for a POSIX shell, on any system.
func POSIXCommand(hook []string, event string) (string, error) {
	words := append(slices.Clone(hook), event)
	for i, word := range words {
		var err error
		if words[i], err = syntax.Quote(word, syntax.LangPOSIX); err != nil {
			return "", fmt.Errorf("%q cannot be written for a shell; install Halofy in a folder with a plainer name", word)
		}
	}
	return strings.Join(words, " "), nil
}

// WindowsCommand returns a line that means the same to cmd, PowerShell and Git Bash,
// since a host may use any of them. Bash drops backslashes, so paths get
// slashes. PowerShell prints a line that starts with a quote, so only the parts of a
// path that need quotes get them.
func WindowsCommand(words []string) string {
	if strings.ContainsAny(strings.Join(words, ""), "$`%!\"“”„") {
		return powerShellCommand(words) // no quoting of these suits all three, and hosts prefer PowerShell
	}
	line := make([]string, len(words))
	for i, word := range words {
		parts := strings.Split(strings.ReplaceAll(word, `\`, "/"), "/")
		for j, part := range parts {
			if !plainOnWindows(part) {
				parts[j] = `"` + part + `"`
			}
		}
		line[i] = strings.Join(parts, "/")
	}
	return strings.Join(line, " ")
}

func powerShellCommand(words []string) string {
	// PowerShell takes typographic single quotes for plain ones.
	double := strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’", "‚", "‚‚", "‛", "‛‛")
	line := "&"
	for _, word := range words {
		line += " '" + double.Replace(word) + "'"
	}
	return line
}

func plainOnWindows(word string) bool {
	return !strings.ContainsFunc(word, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(`\/:._-~`, r)
	})
}

// Guarded is Command for a host that takes a hook's failure for a refusal. The line, which is for sh or on
// Windows for PowerShell, always succeeds, so an entry that has outlived Halofy's programs is silence. The
// adapter must answer on standard output alone.
func Guarded(hook []string, event string) (string, error) {
	line, err := Command(hook, event)
	if runtime.GOOS == "windows" {
		return "try { " + line + " } catch {}; exit 0", err
	}
	return line + " 2>/dev/null || true", err // some hosts show what the shell says of a missing program
}
