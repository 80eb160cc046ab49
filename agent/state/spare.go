package state

import (
	"errors"
	"io/fs"
	"os"
)

// Spare returns the path of a file's second copy. Files have one if losing them would cost
// keys or consent, or open the gate.
func Spare(path string) string { return path + ".spare" }

// Keep is Write for a document that has a spare.
func Keep[T any](path string, value T, readers Readers) error {
	data, err := encode(value)
	if err != nil {
		return err
	}
	return KeepBytes(path, data, readers)
}

// KeepBytes stores a file and its spare. The old spare goes first, so it is never the older of the
// two, and on a full disk its room takes the new file. It needs no sync: a torn one does not verify.
func KeepBytes(path string, data []byte, readers Readers) error {
	_ = os.Remove(Spare(path))
	if err := WriteBytes(path, data, readers); err != nil {
		return err
	}
	if f, err := os.OpenFile(Spare(path), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		_, _ = f.Write(data) // the file itself is stored
		_, _ = readers(f), f.Close()
	}
	return nil
}

// Recover is Read for a document that has a spare.
func Recover[T any](path string) (T, error) { return Either(path, Read[T]) }

// Either loads a file, or else its spare. If neither loads, the error is the file's own.
func Either[T any](path string, load func(path string) (T, error)) (T, error) {
	value, err := load(path)
	if err == nil || errors.Is(err, errNewer) {
		return value, err
	}
	spare, failure := load(Spare(path))
	if failure != nil {
		return value, err
	}
	return spare, nil
}

// Discard deletes a file and its spare, if they are there.
func Discard(path string) error {
	for _, file := range []string{Spare(path), path} {
		if err := os.Remove(file); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
