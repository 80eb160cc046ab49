package state

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"halofy-agent/protocol/durable"
)

// version is the format of every JSON document in the state folder.
const version = 1

// ErrDamaged means that a document is there, but is not what was written.
var ErrDamaged = errors.New("the file is damaged")

var errNewer = errors.New("was written by a newer release of Halofy; install that one again")

type document[T any] struct {
	Version int `json:"version"`
	Data    T   `json:"data"`
}

// Read loads a document. A missing one is fs.ErrNotExist.
func Read[T any](path string) (T, error) {
	var doc document[T]
	data, err := os.ReadFile(path)
	if err != nil {
		return doc.Data, err
	}
	err = json.Unmarshal(data, &doc)
	switch {
	case doc.Version > version && !durable.Altered(data):
		return doc.Data, fmt.Errorf("%s %w", path, errNewer)
	case err != nil || doc.Version < 1 || durable.Altered(data):
		var zero T
		return zero, fmt.Errorf("%s: %w", path, ErrDamaged)
	}
	return doc.Data, nil
}

// Readers says who besides the service may read a file.
type Readers func(*os.File) error

// Nobody keeps a file to the service.
func Nobody(*os.File) error { return nil }

// Everybody lets all who can enter the folder read a file.
func Everybody(f *os.File) error { return f.Chmod(0o644) }

// Write stores a document, in one step.
func Write[T any](path string, value T, readers Readers) error {
	data, err := encode(value)
	if err != nil {
		return err
	}
	return WriteBytes(path, data, readers)
}

func encode[T any](value T) ([]byte, error) {
	data, err := json.Marshal(document[T]{version, value})
	if err != nil {
		return nil, err
	}
	return durable.Stamp(data), nil
}

// WriteBytes stores a file that has a versioned format of its own, in one step.
func WriteBytes(path string, data []byte, readers Readers) error {
	return durable.Replace(path, func(f *os.File) error {
		_, err := f.Write(data)
		return errors.Join(err, readers(f))
	})
}
