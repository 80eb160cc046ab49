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

// windowsCommand avoids quotes where it can, because only a line without them
// means the same to cmd and PowerShell. Otherwise it is for PowerShell, which Codex prefers.
func windowsCommand(words []string) string {
	if !slices.ContainsFunc(words, func(word string) bool { return !plainOnWindows(word) }) {
		return strings.Join(words, " ")
	}
	// PowerShell takes typographic single quotes for plain ones.
	double := strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’", "‚", "‚‚", "‛", "‛‛")
	line := "&"
	for _, word := range words {
		line += " '" + double.Replace(word) + "'"
	}
	return line
}

func plainOnWindows(word string) bool {
	return word != "" && !strings.ContainsFunc(word, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(`\/:._-~`, r)
	})
}
