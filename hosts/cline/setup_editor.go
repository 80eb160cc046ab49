package cline

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"halofy-agent/hosts"
	"halofy-agent/hosts/dialect"
	"halofy-agent/hosts/edit"
	"halofy-agent/hosts/plugin"
	"halofy-agent/protocol/input"
)

// hookFiles returns none for an account without the extension, whose documents are then not even looked at.
func hookFiles(target hosts.Target) ([]edit.File, error) {
	// VS Code, and each editor derived from it, has a folder such as .vscode or .cursor.
	if found, _ := fs.Glob(os.DirFS(target.Home), ".*/extensions/"+extensionID+"-*"); len(found) == 0 {
		return nil, nil
	}
	var files []edit.File
	folder := filepath.Join(documents(target.Home), "Cline", "Hooks")
	for _, name := range editorEvents() {
		line, err := dialect.Command(target.Hook, name)
		if err != nil {
			return nil, err
		}
		files = append(files, edit.File{
			Path: filepath.Join(folder, name+scriptSuffix), Format: edit.Whole, Executable: true,
			Content: script(line), Mark: plugin.Mark,
		})
	}
	return files, nil
}

// ours reports whether a hook file is there, and was written by us.
func ours(file edit.File) bool {
	text, _ := input.File(file.Path, edit.MaxSize) // what cannot be read is not ours
	return strings.Contains(string(text), file.Mark)
}

// obstacleAmong reports the first hook file whose name something else has.
func obstacleAmong(files []edit.File) error {
	for _, file := range files {
		if _, err := os.Lstat(file.Path); !errors.Is(err, fs.ErrNotExist) && !ours(file) {
			return &edit.Obstacle{
				Cause:  file.Path + " is not Halofy's or cannot be read, and Cline's extension runs one file for each event.",
				Remedy: "Move it to a project's .clinerules/hooks folder, where it runs beside Halofy's.",
			}
		}
	}
	return nil
}

func editorObstacle(target hosts.Target) error {
	files, err := hookFiles(target)
	if len(files) == 0 {
		return err
	}
	if err := obstacleAmong(files); err != nil {
		return err
	}
	path := filepath.Join(target.Profile, "data", "globalState.json")
	state, err := edit.Read(path, edit.JSON)
	if state.Get("hooksEnabled") == false {
		return &edit.Obstacle{
			Cause: "hooksEnabled is false in " + path + ".", Remedy: "Enable hooks in the settings of Cline's extension.",
		}
	}
	return err
}
