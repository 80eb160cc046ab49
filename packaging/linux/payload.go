package linux

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"
)

// payload is a package's files, by their paths without the leading slash.
type payload map[string]file

type file struct {
	Data []byte
	Mode fs.FileMode
	Link string // if set, the file is a symbolic link to this
}

// gather returns what both formats install. They keep zsh's completions in different folders.
func gather(p Package, o Options, zsh string) (payload, error) {
	files := payload{}
	root, err := fs.Sub(assets, p.folder+"/root")
	if err != nil {
		return nil, err
	}
	shared := func(folder string) fs.FS { return os.DirFS(filepath.Join(o.Share, folder)) }
	if err := errors.Join(
		files.add(root, ".", 0o644),
		files.add(os.DirFS(o.Programs), "usr/bin", 0o755),
		files.add(shared("man"), "usr/share/man", 0o644),
		files.add(shared("completions/bash"), "usr/share/bash-completion/completions", 0o644),
		files.add(shared("completions/fish"), "usr/share/fish/vendor_completions.d", 0o644),
		files.add(shared("completions/zsh"), zsh, 0o644),
	); err != nil {
		return nil, err
	}
	for name, target := range p.links {
		files[name] = file{Link: target}
	}
	if p.private != "" {
		files[p.private] = file{Data: files[p.private].Data, Mode: 0o600}
	}
	files.compress("usr/share/doc/"+p.Name+"/THIRD-PARTY-NOTICES", o.Notices)
	return files, nil
}

// add copies a tree into dir.
func (p payload) add(tree fs.FS, dir string, mode fs.FileMode) error {
	return fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(tree, name)
		if name = path.Join(dir, name); strings.HasPrefix(name, "usr/share/man/") {
			p.compress(name, data)
		} else if strings.HasPrefix(name, "etc/shadow-maint/") {
			p[name] = file{Data: data, Mode: 0o755}
		} else {
			p[name] = file{Data: data, Mode: mode}
		}
		return err
	})
}

// compress adds a document, in the form that distributions keep them in.
func (p payload) compress(name string, data []byte) {
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression) // the level is valid, and a buffer cannot fail
	_, _ = w.Write(data)
	_ = w.Close()
	p[name+".gz"] = file{Data: packed.Bytes(), Mode: 0o644}
}

// Config reports whether a file is the administrator's to edit, and so survives an upgrade.
func (payload) Config(name string) bool { return strings.HasPrefix(name, "etc/") }

// KiB is the installed size.
func (p payload) KiB() (size int) {
	for _, f := range p {
		size += len(f.Data)/1024 + 1
	}
	return size
}

// layOut writes the files below root, with modes and dates that owe nothing to the umask or the clock.
func (p payload) layOut(root string, date time.Time) error {
	for name, f := range p {
		name = filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			return err
		}
		if err := f.write(name, date); err != nil {
			return err
		}
	}
	return filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		return os.Chmod(name, 0o755)
	})
}

func (f file) write(name string, date time.Time) error {
	if f.Link != "" {
		return os.Symlink(f.Link, name)
	}
	return errors.Join(os.WriteFile(name, f.Data, f.Mode), os.Chmod(name, f.Mode), os.Chtimes(name, date, date))
}
