package input_test

import (
	"bytes"
	"encoding/binary"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	units "unicode/utf16"

	"halofy-agent/protocol/input"
)

// A text reads the same in each encoding that a byte-order mark can name, and whole or as a stream.
func FuzzDecode(f *testing.F) {
	f.Add("server: é😀\r\n")
	f.Add("")
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.TrimLeft(strings.ToValidUTF8(text, ""), "\ufeff")
		wide := units.Encode([]rune("\ufeff" + text))
		little, _ := binary.Append(nil, binary.LittleEndian, wide)
		big, _ := binary.Append(nil, binary.BigEndian, wide)
		for _, saved := range [][]byte{[]byte(text), []byte("\ufeff" + text), little, big} {
			streamed, err := io.ReadAll(input.Decoding(iotest.OneByteReader(bytes.NewReader(saved))))
			if whole := input.Decode(saved); string(whole) != text || string(streamed) != text || err != nil {
				t.Fatalf("%q reads as %q, and as %q, %v", saved, whole, streamed, err)
			}
		}
	})
}
