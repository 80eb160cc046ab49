package bundle_test

import (
	"bytes"
	"compress/gzip"
	"crypto/ed25519"
	"errors"
	"fmt"
	"io"
	"path"
	"testing"

	"halofy-agent/policy/bundle"
)

// A bundle opens as it was built. Changed inside its compression, it opens as the same or not at all.
func FuzzOpen(f *testing.F) {
	f.Add("tool.rego", []byte("package halofy.tool\n"), uint16(0), []byte("x"))
	f.Add("a/data.json", []byte(`{"b": 1.0}`), uint16(520), []byte("2"))
	f.Add("é/data.yaml", []byte("a: [b]\n"), uint16(2048), []byte{0})
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	f.Fuzz(func(t *testing.T, name string, text []byte, at uint16, put []byte) {
		built, err := bundle.Build(bundle.Release{Base: bundle.Layer{Source: bundle.Source{name: text}}}, 7, key)
		if err != nil {
			return
		}
		opens := func(data []byte) bool {
			release, revision, err := bundle.Open(data, key.Public().(ed25519.PublicKey))
			source := release.Base.Source
			if err == nil && (revision != 7 || len(source) != 1 || !sameFile(name, source[name], text)) {
				t.Fatalf("it opens as revision %d of %q", revision, source)
			}
			return err == nil
		}
		if !opens(built) {
			t.Fatal("it does not open")
		}
		zipped, _ := gzip.NewReader(bytes.NewReader(built))
		archive, _ := io.ReadAll(zipped)
		copy(archive[int(at)%len(archive):], put)
		var changed bytes.Buffer
		zip, _ := gzip.NewWriterLevel(&changed, gzip.NoCompression)
		if _, err := zip.Write(archive); errors.Join(err, zip.Close()) != nil {
			t.Fatal(err)
		}
		opens(changed.Bytes())
	})
}

// Whatever a data file holds, what is dropped from it is on one of its lines.
func FuzzDropped(f *testing.F) {
	f.Add([]byte(`{"a": [{"b": 1, "b": 2}]}`))
	f.Add([]byte("a: &x [*x]\na: 1\n---\nb: 2\n"))
	f.Fuzz(func(t *testing.T, text []byte) {
		for _, doubt := range (bundle.Source{"data.yaml": text}).Dropped() {
			if doubt.Line < 1 || doubt.Line > len(text) {
				t.Fatalf("%+v is on no line", doubt)
			}
		}
	})
}

// sameFile allows for OPA's signatures, which cover what a data file means and not how it is laid out.
func sameFile(name string, a, b []byte) bool {
	meaning := func(text []byte) string {
		data, err := bundle.Source{name: text}.Data()
		return fmt.Sprint(data, err)
	}
	return bytes.Equal(a, b) || path.Ext(name) != ".rego" && meaning(a) == meaning(b)
}
