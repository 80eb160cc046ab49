package linux

import (
	"context"
	"crypto/md5"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"halofy-agent/packaging/tool"
)

// Deb builds a package for Debian and Ubuntu, and returns its file.
func Deb(ctx context.Context, p Package, o Options) (string, error) {
	files, err := gather(p, o, "usr/share/zsh/vendor-completions")
	if err != nil {
		return "", err
	}
	v := view{Package: p, Options: o, Files: files}
	changelog, err := v.render("changelog")
	if err != nil {
		return "", err
	}
	files.compress("usr/share/doc/"+p.Name+"/changelog", changelog)
	// In this order: the control files describe those before them.
	for _, generated := range []struct {
		template, name string
		mode           fs.FileMode
	}{
		{"copyright", "usr/share/doc/" + p.Name + "/copyright", 0o644},
		{"lintian", "usr/share/lintian/overrides/" + p.Name, 0o644},
		{"md5sums", "DEBIAN/md5sums", 0o644},
		{"conffiles", "DEBIAN/conffiles", 0o644},
		{"control", "DEBIAN/control", 0o644},
		{"postinst", "DEBIAN/postinst", 0o755},
		{"prerm", "DEBIAN/prerm", 0o755},
		{"postrm", "DEBIAN/postrm", 0o755},
	} {
		text, err := v.render(generated.template)
		if err != nil {
			return "", err
		}
		files[generated.name] = file{Data: text, Mode: generated.mode}
	}

	out := filepath.Join(o.Out, strings.Join([]string{p.Name, o.Version, o.Arch}, "_")+".deb")
	return out, v.pack(func(_, root string) error {
		// Every dpkg in use reads gzip, which is not so of zstd.
		return tool.Run(ctx, o.env(), "dpkg-deb", "--root-owner-group", "-Zgzip", "-z6", "--build", root, out)
	})
}

// MD5 is the sum that `dpkg --verify` compares.
func (f file) MD5() string { return fmt.Sprintf("%x", md5.Sum(f.Data)) }
