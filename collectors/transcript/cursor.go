package transcript

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"io"
	"path"

	"halofy-agent/hosts"
)

const cursorVersion = 1

// cursor is how far a session has been read. It holds file names, ids and counts,
// and nothing that was said.
type cursor struct {
	Version int    `json:"v"`
	Folder  string `json:"folder"`
	Files   []mark `json:"files"`
	Audit   audit  `json:"audit,omitzero"`
}

// mark is how far one file has been read.
type mark struct {
	hosts.Transcript
	Offset int64 `json:"offset,omitempty"`
	// Seal is a digest of the bytes before Offset, by which a replaced file is told.
	Seal string `json:"seal,omitempty"`
	// Stalled is the file's size when it last ended within a line over MaxLine,
	// which is not worth scanning again until it has grown.
	Stalled int64           `json:"stalled,omitempty"`
	Parser  json.RawMessage `json:"parser,omitempty"`
}

// decodeCursor starts over if the cursor is damaged or from a later release. That
// costs time and loses nothing.
func decodeCursor(stored json.RawMessage) cursor {
	var c cursor
	if json.Unmarshal(stored, &c) != nil || c.Version != cursorVersion {
		return cursor{}
	}
	return c
}

func (c cursor) known(folder string) []hosts.Transcript {
	if folder != c.Folder {
		return nil
	}
	known := make([]hosts.Transcript, len(c.Files))
	for i, m := range c.Files {
		known[i] = m.Transcript
	}
	return known
}

// find returns a file's mark. A file that moved keeps its name, and its seal will
// show whether it is the same.
func (c cursor) find(file hosts.Transcript) mark {
	var found mark
	for _, m := range c.Files {
		if m.Path == file.Path {
			return m
		}
		if m.Agent == file.Agent && path.Base(m.Path) == path.Base(file.Path) {
			found = m
		}
	}
	found.Transcript = file
	return found
}

// seal digests enough of what precedes offset to include a record's own id.
func seal(file io.ReaderAt, offset int64) (string, error) {
	const span = 4 << 10
	tail := make([]byte, min(offset, span))
	if _, err := file.ReadAt(tail, offset-int64(len(tail))); err != nil {
		return "", err
	}
	sum := sha256.Sum256(tail)
	return hex.EncodeToString(sum[:8]), nil
}
