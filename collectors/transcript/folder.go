package transcript

import (
	"fmt"
	"io/fs"
	"os"
	"syscall"
)

// folder is a host's folder of transcripts. No name in it resolves to anything
// outside, and opening one never waits, as it would for a named pipe.
type folder struct{ root *os.Root }

// openFolder follows a link to the folder itself, which is how people move it to
// another disk.
func openFolder(dir string) (folder, error) {
	// The trailing dot fails at once for anything but a folder.
	root, err := os.OpenRoot(dir + string(os.PathSeparator) + ".")
	return folder{root}, err
}

func (f folder) Open(name string) (fs.File, error) { return f.open(name) }

func (f folder) Stat(name string) (fs.FileInfo, error) { return f.root.Stat(name) }

func (f folder) open(name string) (*os.File, error) {
	return f.root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

func (f folder) openRegular(name string) (*os.File, fs.FileInfo, error) {
	file, err := f.open(name)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = fmt.Errorf("%s is not a regular file", file.Name())
	}
	if err != nil {
		_ = file.Close()
		return nil, nil, err
	}
	return file, info, nil
}
