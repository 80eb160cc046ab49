package bundle

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/hex"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"maps"
	"slices"

	opa "github.com/open-policy-agent/opa/v1/bundle"
	"github.com/open-policy-agent/opa/v1/util"
)

const (
	manifestFile   = ".manifest"
	signaturesFile = ".signatures.json"
	// releaseFile holds all but the files of Base. OPA verifies it, and reads past it.
	releaseFile = ".release"
	algorithm   = "EdDSA"
	keyID       = "halofy"
	// format rises only when an older agent would misread a bundle.
	format = 1
)

// manifest is the part of OPA's manifest that a bundle uses.
type manifest struct {
	Revision    int64 `json:"revision,string"`
	RegoVersion int   `json:"rego_version"`
	Metadata    struct {
		Format int `json:"halofy_format"`
	} `json:"metadata"`
}

// Build returns a release as a signed OPA bundle. The signature covers all of it,
// and the revision.
func Build(release Release, revision int64, key ed25519.PrivateKey) ([]byte, error) {
	if err := release.Validate(); err != nil {
		return nil, err
	}
	if revision < 0 {
		return nil, fmt.Errorf("a bundle cannot have the revision %d", revision)
	}
	m := manifest{Revision: revision, RegoVersion: 1}
	m.Metadata.Format = format
	described, err := json.Marshal(m)
	if err != nil {
		return nil, err
	}
	files := Source{manifestFile: described}
	maps.Copy(files, release.Base.Source)
	release.Base.Source = nil
	if files[releaseFile], err = json.Marshal(release); err != nil {
		return nil, err
	}
	if files[signaturesFile], err = sign(files, key); err != nil {
		return nil, fmt.Errorf("cannot sign the bundle: %w", err)
	}
	return pack(files)
}

func sign(files Source, key ed25519.PrivateKey) ([]byte, error) {
	if len(key) != ed25519.PrivateKeySize {
		return nil, errors.New("the key is not an Ed25519 private key")
	}
	var digests []opa.FileInfo
	for _, name := range slices.Sorted(maps.Keys(files)) {
		sum, err := digest(name, files[name])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		digests = append(digests, opa.NewFile(name, hex.EncodeToString(sum), opa.SHA256.String()))
	}
	der, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return nil, err
	}
	config := opa.NewSigningConfig(armor("PRIVATE KEY", der), algorithm, "")
	token, err := opa.GenerateSignedToken(digests, config, keyID)
	if err != nil {
		return nil, err
	}
	return json.Marshal(opa.SignaturesConfig{Signatures: []string{token}})
}

// digest hashes a file as OPA does: data by its meaning, the rest by its bytes.
func digest(name string, content []byte) ([]byte, error) {
	hasher, err := opa.NewSignatureHasher(opa.SHA256)
	if err != nil {
		return nil, err
	}
	if !opa.IsStructuredDoc(name) {
		return hasher.HashFile(content)
	}
	var value any
	if err := util.Unmarshal(content, &value); err != nil {
		return nil, err
	}
	return hasher.HashFile(value)
}

func armor(kind string, der []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
}

// pack stands in for OPA's writer, which would merge the data files into one.
func pack(files Source) ([]byte, error) {
	var packed bytes.Buffer
	zip := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zip)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		header := &tar.Header{Name: "/" + name, Mode: 0o644, Size: int64(len(files[name]))}
		if err := archive.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := archive.Write(files[name]); err != nil {
			return nil, err
		}
	}
	if err := errors.Join(archive.Close(), zip.Close()); err != nil {
		return nil, err
	}
	return packed.Bytes(), nil
}
