// Package linux makes the deb and rpm packages, with dpkg-deb and rpmbuild.
//
// Each package has a folder here. Its root/ is installed as it stands, and its
// lifecycle.sh says what installing and removing do, once for both formats:
//
//	activate    after an install, an upgrade or a downgrade
//	deactivate  before a removal, while the programs are still there; never for an upgrade
//	purge       after `dpkg --purge`, for which rpm has no counterpart
//
// The files in templates/ turn each format's own arguments into these. Only a
// first install enables the unit, so an upgrade respects `systemctl disable`.
package linux

import (
	"bytes"
	"embed"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"text/template"
	"time"
)

//go:embed agent server templates
var assets embed.FS

// Package is what one package is, whatever its format and version.
type Package struct {
	Name        string
	Summary     string
	Description []string // lines of under 80 characters
	Programs    []string // folders of cmd/
	Relations   []string // fields of a deb's control file

	folder  string
	links   map[string]string // symbolic links, which cannot be embedded
	private string            // a file that root alone may read
}

// Agent is the package for devices.
func Agent() Package {
	return Package{
		Name:    "halofy-agent",
		Summary: "governs the AI coding agents on this device",
		Description: []string{
			"Applies an organization's rules to coding agents such as Claude Code and",
			"Codex and, with each person's consent, archives their conversations.",
			"Its settings go in /etc/halofy/agent.yaml, before or after this package.",
		},
		Programs:  []string{"halofy-agent", "halofy-hook"},
		Relations: []string{"Recommends: ca-certificates", "Suggests: zenity | kdialog, xdg-utils"},
		folder:    "agent",
		links: map[string]string{
			"usr/lib/systemd/user/default.target.wants/halofy-companion.service": "../halofy-companion.service",
		},
	}
}

// Server is the package of the server and halofyctl.
func Server() Package {
	return Package{
		Name:    "halofy-server",
		Summary: "signs devices in, archives their events and gives them policy",
		Description: []string{
			"The server that halofy-agent reports to, and halofyctl to administer it.",
			"It listens on loopback until /etc/default/halofy-server says otherwise.",
		},
		Programs:  []string{"halofy-server", "halofyctl"},
		Relations: []string{"Depends: passwd", "Recommends: ca-certificates"},
		folder:    "server",
		private:   "etc/default/halofy-server",
	}
}

// Options is one build of a package.
type Options struct {
	Version    string // a semantic version
	Arch       string // amd64 or arm64
	Maintainer string
	Programs   string // the folder of the compiled programs
	Share      string // a folder as package share writes it
	Notices    []byte // the licences of the libraries
	Out        string
	Epoch      time.Time // the date of every file
}

// view is what the templates see.
type view struct {
	Package
	Options
	Files payload
}

// Ordered is the version in the form that dpkg and rpm sort as semantic
// versioning does: a tilde puts a pre-release before its release.
func (o Options) Ordered() string {
	version, build, hasBuild := strings.Cut(o.Version, "+")
	version = strings.Replace(version, "-", "~", 1)
	if hasBuild {
		version += "+" + build
	}
	return strings.ReplaceAll(version, "-", ".")
}

// Asset returns a file from the package's folder.
func (p Package) Asset(name string) (string, error) {
	text, err := assets.ReadFile(p.folder + "/" + name)
	return string(text), err
}

func (v view) render(name string) ([]byte, error) {
	templates, err := template.New("").Funcs(template.FuncMap{
		// rpmbuild would read a percent sign as the start of a macro.
		"literal": func(text string) string { return strings.ReplaceAll(text, "%", "%%") },
	}).ParseFS(assets, "templates/*")
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	err = templates.ExecuteTemplate(&text, name, v)
	return text.Bytes(), err
}

// pack calls a packer with a temporary folder, and the files laid out in root below it.
func (v view) pack(packer func(work, root string) error) error {
	work, err := os.MkdirTemp("", "halofy-linux-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	root := filepath.Join(work, "root")
	if err := v.Files.layOut(root, v.Epoch); err != nil {
		return err
	}
	return packer(work, root)
}

func (o Options) env() []string {
	return []string{fmt.Sprint("SOURCE_DATE_EPOCH=", o.Epoch.Unix()), "TZ=UTC", "LC_ALL=C.UTF-8"}
}
