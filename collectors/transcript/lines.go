package transcript

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"

	"halofy-agent/hosts"
)

// MaxLine is the longest line that is parsed, in bytes: four times what an event
// may hold. A longer one becomes a gap.
const MaxLine = 8 << 20

const bufferSize = 256 << 10

// lines cuts a stretch of a file into lines.
type lines struct {
	file   io.ReaderAt
	buffer *bufio.Reader
	offset int64
	long   []byte // for a line that outgrows the buffer
}

// line is valid until the next is read.
type line struct {
	start, end int64  // end is past the line break
	text       []byte // without space, line break or byte-order mark
	oversized  bool   // and so without text
	unfinished bool   // the file ends before its line break
}

func newLines(file io.ReaderAt, from, to int64) *lines {
	ls := &lines{}
	ls.reset(file, from, to)
	return ls
}

// reset turns to another stretch, and keeps the buffers if they are large enough.
func (ls *lines) reset(file io.ReaderAt, from, to int64) {
	ls.file, ls.offset = file, from
	if size := int(min(to-from+1, bufferSize)); ls.buffer == nil || ls.buffer.Size() < size {
		ls.buffer = bufio.NewReaderSize(nil, size)
	}
	ls.buffer.Reset(io.NewSectionReader(file, from, to-from))
}

// torn reports whether l is still being written. A last line counts without its
// line break only if it is a whole record.
func (l line) torn() bool {
	return l.unfinished && (!braced(l.text) || !hosts.WellFormed(string(l.text)))
}

func (ls *lines) next() (line, error) {
	l := line{start: ls.offset}
	ls.long = ls.long[:0]
	for {
		piece, err := ls.buffer.ReadSlice('\n')
		whole := ls.offset == l.start
		ls.offset += int64(len(piece))
		l.end, l.oversized = ls.offset, ls.offset-l.start > MaxLine
		more := errors.Is(err, bufio.ErrBufferFull)
		if (more || !whole) && !l.oversized {
			ls.long = append(ls.long, piece...)
			piece = ls.long
		}
		if more {
			continue
		}
		if !l.oversized {
			l.text = bytes.TrimSpace(bytes.TrimPrefix(piece, []byte("\ufeff")))
		}
		if l.unfinished = errors.Is(err, io.EOF); l.unfinished {
			return l, nil
		}
		return l, err
	}
}

// digest returns the SHA-256 and length of a line without its line break.
func (ls *lines) digest(l line) (string, int64, error) {
	sum, size := sha256.New(), int64(len(l.text))
	sum.Write(l.text)
	if l.oversized {
		var ending [2]byte
		if _, err := ls.file.ReadAt(ending[:], l.end-2); err != nil {
			return "", 0, err
		}
		size = l.end - l.start - 2 + int64(len(bytes.TrimRight(ending[:], "\r\n")))
		if _, err := io.Copy(sum, io.NewSectionReader(ls.file, l.start, size)); err != nil {
			return "", 0, err
		}
	}
	return hex.EncodeToString(sum.Sum(nil)), size, nil
}
