package codex

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"

	"halofy-agent/hosts"
)

// commandMark matches a command whose first word is our program, in any folder and as syntax.Quote writes it.
const commandMark = `^(([^\s'"]*/)?` + hosts.HookProgram +
	`|'[^']*[/\\]` + hosts.HookProgram + `(\.exe)?'` +
	`|"([^"\\]|\\.)*[/\\]` + hosts.HookProgram + `(\.exe)?") `

// commandHandler returns the fields of a handler that say what to run. Codex
// takes no list of arguments, only a line for the account's shell.
func commandHandler(hook []string, event string) (map[string]any, error) {
	words := append(slices.Clone(hook), event)
	quoted := make([]string, len(words))
	for i, word := range words {
		var err error
		if quoted[i], err = syntax.Quote(word, syntax.LangPOSIX); err != nil {
			return nil, fmt.Errorf("%q cannot be written for a shell; install Halofy in a folder with a plainer name", word)
		}
	}
	handler := map[string]any{"command": strings.Join(quoted, " ")}
	if runtime.GOOS == "windows" {
		if !plainOnWindows(words[0]) {
			words[0] = shortPath(words[0])
		}
		handler["commandWindows"] = windowsCommand(words)
	}
	return handler, nil
}

// windowsCommand returns a line that means the same to cmd, PowerShell and Git Bash,
// since Codex uses whichever the session has. Bash drops backslashes, so paths get
// slashes. PowerShell prints a line that starts with a quote, so only the parts of a
// path that need quotes get them.
func windowsCommand(words []string) string {
	if strings.ContainsAny(strings.Join(words, ""), "$`%!\"“”„") {
		return powerShellCommand(words) // no quoting of these suits all three, and Codex prefers PowerShell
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
