//go:build unix

package cline

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"halofy-agent/hosts/plugin"
	"halofy-agent/protocol/input"
)

const scriptSuffix = ""

// script runs a command line, and is silent once its program is gone.
func script(line string) string {
	return "#!/bin/sh\n# " + plugin.Mark + "\n" + line + " 2>/dev/null || true\n"
}

// documents returns the folder that the extension takes for the person's documents. On
// Linux it asks xdg-user-dir, whose answer is the home itself if no folder is set.
func documents(home string) string {
	if _, err := os.Stat("/usr/bin/xdg-user-dir"); err != nil || runtime.GOOS != "linux" {
		return filepath.Join(home, "Documents")
	}
	settings, _ := input.File(filepath.Join(home, ".config", "user-dirs.dirs"), input.MaxSmall) // there may be none
	for line := range strings.Lines(string(settings)) {
		if folder, ok := strings.CutPrefix(strings.TrimSpace(line), "XDG_DOCUMENTS_DIR="); ok {
			if folder = strings.Replace(strings.Trim(folder, `"`), "$HOME", home, 1); filepath.IsAbs(folder) {
				return folder
			}
		}
	}
	return home
}
