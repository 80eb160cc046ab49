package vault

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

// A stream is chunks, each sealed under its number and after its length, and then an empty one.
// So none can be changed, moved or left out, and neither end holds more than a chunk.
const (
	chunkSize = 1 << 20
	maxSealed = chunkSize + 64
)

// ErrCut means that a stream ends before its last chunk.
var ErrCut = errors.New("it is cut short")

type stream struct {
	box    Box
	chunks int
}

// newStream binds the key to label, which must differ for each stream.
func (m *Master) newStream(label string) stream {
	box, _ := newBox(m.Derive("stream " + label)) // a derived key has the right size
	return stream{box: box}
}

func (s *stream) next() string {
	s.chunks++
	return fmt.Sprint(s.chunks)
}

// Sealing has write fill a stream on w.
func (m *Master) Sealing(w io.Writer, label string, write func(io.Writer) error) error {
	out := &sealer{m.newStream(label), w}
	buffered := bufio.NewWriterSize(out, chunkSize)
	if err := write(buffered); err != nil {
		return err
	}
	if err := buffered.Flush(); err != nil {
		return err
	}
	return out.chunk(nil)
}

type sealer struct {
	stream
	w io.Writer
}

func (s *sealer) Write(data []byte) (written int, err error) {
	for ; written < len(data) && err == nil; written = min(written+chunkSize, len(data)) {
		err = s.chunk(data[written:min(written+chunkSize, len(data))])
	}
	return written, err
}

func (s *sealer) chunk(plain []byte) error {
	sealed := s.box.Seal(plain, s.next())
	_, err := s.w.Write(append(binary.BigEndian.AppendUint32(nil, uint32(len(sealed))), sealed...))
	return err
}

// Opening returns what was sealed in the stream on r. It gives out no byte that has not been authenticated.
func (m *Master) Opening(r io.Reader, label string) io.Reader {
	return &opener{stream: m.newStream(label), r: r}
}

type opener struct {
	stream
	r     io.Reader
	plain []byte
	err   error
}

func (o *opener) Read(into []byte) (int, error) {
	if len(o.plain) == 0 && o.err == nil {
		o.plain, o.err = o.chunk()
	}
	n := copy(into, o.plain)
	o.plain = o.plain[n:]
	return n, o.err
}

func (o *opener) chunk() ([]byte, error) {
	var size uint32
	err := binary.Read(o.r, binary.BigEndian, &size)
	if size > maxSealed {
		return nil, ErrSealed
	}
	sealed := make([]byte, size)
	if err == nil {
		_, err = io.ReadFull(o.r, sealed)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, ErrCut
	} else if err != nil {
		return nil, err
	}
	plain, err := o.box.Open(sealed, o.next())
	if err == nil && len(plain) == 0 {
		err = io.EOF
	}
	return plain, err
}
