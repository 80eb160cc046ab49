// Package share writes man pages and shell completions from the programs' own
// command trees, so that neither can drift from --help.
//
//	man/man1/NAME.1, NAME-COMMAND.1
//	completions/bash/NAME, zsh/_NAME, fish/NAME.fish
package share

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"

	"halofy-agent/agent/cli"
	"halofy-agent/server"
	"halofy-agent/server/ctl"
)

// Write adds the files of the named programs to dir.
func Write(dir, version string, date time.Time, programs ...string) error {
	for _, folder := range []string{"man/man1", "completions/bash", "completions/zsh", "completions/fish"} {
		if err := os.MkdirAll(filepath.Join(dir, folder), 0o755); err != nil {
			return err
		}
	}
	for _, name := range programs {
		root, known := trees()[name]
		if !known {
			return fmt.Errorf("%s is not one of the programs", name)
		}
		if root.HasSubCommands() {
			if err := errors.Join(
				root.GenBashCompletionFileV2(filepath.Join(dir, "completions/bash", name), true),
				root.GenZshCompletionFile(filepath.Join(dir, "completions/zsh", "_"+name)),
				root.GenFishCompletionFile(filepath.Join(dir, "completions/fish", name+".fish"), true),
			); err != nil {
				return err
			}
		}
		escape(root)
		header := &doc.GenManHeader{Date: &date, Source: "Halofy " + version, Manual: "Halofy"}
		if err := doc.GenManTree(root, header, filepath.Join(dir, "man/man1")); err != nil {
			return err
		}
	}
	return nil
}

func trees() map[string]*cobra.Command {
	return map[string]*cobra.Command{
		"halofy-agent":  cli.New(),
		"halofy-server": server.Command(),
		"halofyctl":     ctl.Command(func(string) string { return "" }),
		// The hook parses its own arguments, to start faster.
		"halofy-hook": {
			Use:   "halofy-hook HOST [EVENT]",
			Short: "Pass one hook of an AI coding agent to the Halofy service",
			Long: "Coding agents run this program; people use halofy-agent(1). It reads the hook's payload on standard " +
				"input, and answers as that coding agent expects. If the service is down, the last policy decides.",
			Example:               "  halofy-hook claude-code PreToolUse < payload.json",
			DisableFlagsInUseLine: true,
		},
	}
}

// escape keeps help as it is written, since cobra makes a man page by way of Markdown.
func escape(cmd *cobra.Command) {
	cmd.DisableAutoGenTag = true
	cmd.Long = strings.NewReplacer("<", `\<`, "*", `\*`).Replace(cmd.Long)
	for _, child := range cmd.Commands() {
		escape(child)
	}
}
