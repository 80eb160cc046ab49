package bundle

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	opa "github.com/open-policy-agent/opa/v1/bundle"
)

// MaxArchive is the largest bundle, packed or unpacked. It leaves each file room
// for its headers and its place in the signature, or for base64.
const MaxArchive = MaxReleaseBytes*4/3 + MaxReleaseFiles*(6<<10)

// Open verifies a bundle against the server's policy key, and returns its release
// and revision.
func Open(data []byte, key ed25519.PublicKey) (Release, int64, error) {
	files, err := unpack(data)
	if err != nil {
		return Release{}, 0, fmt.Errorf("the policy bundle cannot be read: %w", err)
	}
	signatures := files[signaturesFile]
	delete(files, signaturesFile)
	if err := verify(files, signatures, key); err != nil {
		return Release{}, 0, fmt.Errorf("the policy bundle's signature does not verify: %w", err)
	}
	var m manifest
	if err := json.Unmarshal(files[manifestFile], &m); err != nil {
		return Release{}, 0, fmt.Errorf("the policy bundle's manifest cannot be read: %w", err)
	}
	if m.Metadata.Format != format {
		return Release{}, 0, fmt.Errorf("the policy bundle has format %d, not %d; upgrade halofy-agent",
			m.Metadata.Format, format)
	}
	var release Release
	if err := json.Unmarshal(files[releaseFile], &release); err != nil {
		return Release{}, 0, fmt.Errorf("the policy bundle's %s cannot be read: %w", releaseFile, err)
	}
	delete(files, manifestFile)
	delete(files, releaseFile)
	if len(files) > 0 {
		release.Base.Source = files
	}
	if err := release.Validate(); err != nil {
		return Release{}, 0, err
	}
	return release, m.Revision, nil
}

// unpack stands in for OPA's reader, which bounds each file but not their sum.
func unpack(data []byte) (Source, error) {
	if len(data) > MaxArchive {
		return nil, errReleaseTooLarge
	}
	zip, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	unzipped, err := io.ReadAll(io.LimitReader(zip, MaxArchive+1))
	if err != nil {
		return nil, err
	}
	files, room := Source{}, int64(MaxArchive)
	if int64(len(unzipped)) > room {
		return nil, errReleaseTooLarge
	}
	for archive := tar.NewReader(bytes.NewReader(unzipped)); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return files, nil
		} else if err != nil && !errors.Is(err, tar.ErrInsecurePath) { // OPA's names start with a slash
			return nil, err
		}
		if room -= header.Size; room < 0 { // a sparse file is larger than it looks
			return nil, errReleaseTooLarge
		}
		name := strings.TrimPrefix(header.Name, "/")
		if _, taken := files[name]; taken {
			return nil, fmt.Errorf("it holds %.200q twice", name)
		}
		if files[name], err = io.ReadAll(archive); err != nil {
			return nil, err
		}
	}
}

func verify(files Source, signatures []byte, key ed25519.PublicKey) error {
	var signed opa.SignaturesConfig
	if err := json.Unmarshal(signatures, &signed); err != nil {
		return fmt.Errorf("%s is missing or damaged", signaturesFile)
	}
	der, err := x509.MarshalPKIXPublicKey(key)
	if err != nil {
		return err
	}
	keys := map[string]*opa.KeyConfig{keyID: {Key: armor("PUBLIC KEY", der), Algorithm: algorithm}}
	digests, err := opa.VerifyBundleSignature(signed, opa.NewVerificationConfig(keys, keyID, "", nil))
	if err != nil {
		return err
	}
	for name, content := range files { // each is struck off the digests
		if err := opa.VerifyBundleFile(name, *bytes.NewBuffer(content), digests); err != nil {
			return err
		}
	}
	if len(digests) > 0 {
		return fmt.Errorf("it lacks the signed files %q", slices.Sorted(maps.Keys(digests)))
	}
	return nil
}
