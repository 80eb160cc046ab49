package cline

import (
	"path/filepath"
	"strings"

	"golang.org/x/sys/windows"

	"halofy-agent/hosts/plugin"
)

const scriptSuffix = ".ps1"

// script runs a command line, and is silent once its program is gone. Windows
// PowerShell needs the byte-order mark to read the file as UTF-8.
func script(line string) string {
	return "\ufeff# " + plugin.Mark + "\r\ntry { " + line + " } catch { }\r\n"
}

// documents returns the person's documents folder, which OneDrive or a company may have moved.
func documents(home string) string {
	own, _ := windows.KnownFolderPath(windows.FOLDERID_Profile, windows.KF_FLAG_DEFAULT) // "" matches no home
	folder, err := windows.KnownFolderPath(windows.FOLDERID_Documents, windows.KF_FLAG_DEFAULT)
	if err != nil || !strings.EqualFold(own, home) {
		return filepath.Join(home, "Documents")
	}
	return folder
}
