package vault_test

import (
	"bytes"
	"io"
	"path/filepath"
	"slices"
	"testing"

	"halofy-agent/server/vault"
)

// A backup's stream opens as it was sealed. Once cut or changed, it gives an error and no byte that was not in it.
func FuzzOpening(f *testing.F) {
	f.Add([]byte("the tables"), uint16(0), []byte{0xff})
	f.Add([]byte("the tables"), uint16(42), []byte(nil))
	f.Add([]byte(nil), uint16(5), []byte("x"))
	name := filepath.Join(f.TempDir(), "master.key")
	if err := vault.Create(name); err != nil {
		f.Fatal(err)
	}
	master, err := vault.Load(name)
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, plain []byte, at uint16, put []byte) {
		var sealed bytes.Buffer
		err := master.Sealing(&sealed, "header", func(w io.Writer) error { _, err := w.Write(plain); return err })
		if err != nil {
			t.Fatal(err)
		}
		whole, start := sealed.Bytes(), int(at)%sealed.Len()
		changed := slices.Clone(whole)
		copy(changed[start:], put)
		for _, stream := range [][]byte{whole, whole[:start], changed} {
			opened, err := io.ReadAll(master.Opening(bytes.NewReader(stream), "header"))
			if (err == nil) != bytes.Equal(stream, whole) || !bytes.HasPrefix(plain, opened) ||
				err == nil && len(opened) < len(plain) {
				t.Fatalf("%q opens as %q, %v", stream, opened, err)
			}
		}
	})
}
