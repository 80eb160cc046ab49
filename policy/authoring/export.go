package authoring

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"halofy-agent/protocol/event"
	"halofy-agent/protocol/input"
)

const (
	// MaxLine is the longest event or hook payload. JSON may spell a byte of content in six.
	MaxLine = 7 * event.MaxContent
	// batchBytes is enough work to hand to a core at once.
	batchBytes = 256 << 10
)

// FromExport feeds a replay with what `events export` printed.
func FromExport(name string, file io.Reader) Feed {
	return func(_ context.Context, send func(Batch) error) error {
		lines := bufio.NewScanner(input.Decoding(file))
		lines.Buffer(make([]byte, batchBytes), MaxLine)
		batch, size := Batch{File: name, First: 1}, 0
		for lines.Scan() {
			batch.Lines = append(batch.Lines, bytes.Clone(bytes.TrimSpace(lines.Bytes())))
			if size += len(lines.Bytes()) + 1; size >= batchBytes {
				if err := send(batch); err != nil {
					return err
				}
				batch, size = Batch{File: name, First: batch.First + len(batch.Lines)}, 0
			}
		}
		if errors.Is(lines.Err(), bufio.ErrTooLong) {
			return fmt.Errorf("%s:%d is over %d MiB, so it is not an event; name what `halofyctl events export` printed",
				name, batch.First+len(batch.Lines), MaxLine>>20)
		} else if lines.Err() != nil {
			return lines.Err()
		}
		return send(batch)
	}
}
