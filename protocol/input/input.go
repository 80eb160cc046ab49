// Package input reads what comes from outside, up to a limit, and text as people save it.
//
// A file that a person names is read with Text, Token or Roots. It may be a pipe, and may
// be in UTF-8 or UTF-16 with a byte-order mark, as Notepad and PowerShell write them. A
// file that is only come across, as in a host's folder, is read with File, which waits
// for nothing. docs/limits.md lists every limit.
package input

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// MaxSmall is the limit of a file that holds a few lines, such as a token or a key.
const MaxSmall = 1 << 20

// TooLarge is the limit, in bytes, that an input is over.
type TooLarge int64

func (limit TooLarge) Error() string {
	if limit%(1<<20) == 0 {
		return fmt.Sprintf("over the limit of %d MiB", limit>>20)
	}
	return fmt.Sprintf("over the limit of %d KiB", limit>>10)
}

// Read returns all of r, or TooLarge as soon as it has gone past the limit.
func Read(r io.Reader, limit int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, limit+1))
	if int64(len(data)) > limit {
		return nil, TooLarge(limit)
	}
	return data, err
}

// File returns the bytes of a regular file. Anything else could block, or go on without end.
func File(path string, limit int64) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, &fs.PathError{Op: "read", Path: path, Err: errors.New("not a regular file")}
	case info.Size() > limit:
		return nil, fmt.Errorf("%s is %w", path, TooLarge(limit))
	}
	return read(path, limit)
}

func read(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := Read(file, limit)
	if errors.Is(err, TooLarge(limit)) {
		err = fmt.Errorf("%s is %w", path, err)
	}
	return data, err
}

// Head keeps the start of what a program prints. It takes the rest too, or the program would fail.
type Head struct {
	Limit int
	kept  bytes.Buffer
	cut   bool
}

func (h *Head) Write(p []byte) (int, error) {
	room := h.Limit - h.kept.Len()
	h.kept.Write(p[:min(len(p), room)])
	h.cut = h.cut || len(p) > room
	return len(p), nil
}

func (h *Head) String() string { return h.kept.String() }

// Err is TooLarge if something was left out.
func (h *Head) Err() error {
	if h.cut {
		return TooLarge(h.Limit)
	}
	return nil
}
