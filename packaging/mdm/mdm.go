// Package mdm makes the files that an administrator hands to device management,
// beside the package itself.
//
// Each system has a folder in templates/. A file there that ends in .tmpl is
// filled in, and every value passes through the quoting of that file's language.
// The playbook and the scripts that check a device hold no value at all: the
// playbook copies agent.yaml, so nothing in it ever meets Jinja.
//
// The fragments for hosts' own managed settings have no template. They are the
// adapters' plans, printed (hosts.go).
package mdm

import (
	"bytes"
	"embed"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"text/template"
)

//go:embed templates
var templates embed.FS

// System is an operating system, and the name of its folder.
type System string

// The systems.
const (
	MacOS   System = "macos"
	Windows System = "windows"
	Linux   System = "linux"
)

// Systems lists them.
func Systems() []System { return []System{MacOS, Windows, Linux} }

// File is one file to hand over.
type File struct {
	Name    string // a relative path, with forward slashes
	Content []byte
	Secret  bool // it holds the token, and the proxy's password
}

// Files returns a system's files, filled in.
func Files(system System, settings Settings) ([]File, error) {
	if err := settings.Check(system); err != nil {
		return nil, err
	}
	folder := path.Join("templates", string(system))
	var files []File
	err := fs.WalkDir(templates, folder, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		var file File
		var isTemplate bool
		if file.Name, isTemplate = strings.CutSuffix(strings.TrimPrefix(name, folder+"/"), ".tmpl"); isTemplate {
			file.Content, err = fill(name, settings)
			blank, _ := fill(name, settings.public())
			file.Secret = !bytes.Equal(file.Content, blank)
		} else {
			file.Content, err = templates.ReadFile(name)
		}
		files = append(files, file)
		return err
	})
	return files, err
}

func fill(name string, settings Settings) ([]byte, error) {
	t, err := template.New(path.Base(name)).Funcs(quoting()).ParseFS(templates, "templates/shared.tmpl", name)
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	if err := t.Execute(&text, settings); err != nil {
		return nil, fmt.Errorf("fill in %s: %w", name, err)
	}
	return text.Bytes(), nil
}
