package macos

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/anchore/quill/quill/macho"
	"github.com/anchore/quill/quill/pki"
	"github.com/anchore/quill/quill/pki/load"
	"github.com/anchore/quill/quill/sign"
	"github.com/deploymenttheory/go-macos-pkg/pkg/pkgsign"
	"github.com/deploymenttheory/go-macos-pkg/pkg/xar"
)

// The environment variables for signing. Each certificate may be given without the other.
const (
	// ApplicationVar names a PKCS #12 file with a Developer ID Application certificate, for the programs.
	ApplicationVar = "HALOFY_MACOS_APPLICATION_P12"
	// InstallerVar names one with a Developer ID Installer certificate, for the package.
	InstallerVar = "HALOFY_MACOS_INSTALLER_P12"
	// PasswordVar holds the password of both.
	PasswordVar = "HALOFY_MACOS_P12_PASSWORD"
	// TimestampVar holds the address of an RFC 3161 server, or "none". Apple's is the default.
	TimestampVar = "HALOFY_MACOS_TIMESTAMP_URL"
)

// signers is who signs. Its zero value signs the programs ad hoc, and the package not at all.
type signers struct {
	programs  pki.SigningMaterial
	installer xar.Signer
}

func loadSigners() (s signers, err error) {
	timestamps := cmp.Or(os.Getenv(TimestampVar), pkgsign.AppleTimestampURL)
	if timestamps == "none" {
		timestamps = ""
	}
	const advice = "%s: %w; check the file, " + PasswordVar + " and " + TimestampVar
	if path := os.Getenv(ApplicationVar); path != "" {
		if s.programs, err = programSigner(path, timestamps); err != nil {
			return s, fmt.Errorf(advice, ApplicationVar, err)
		}
	}
	if path := os.Getenv(InstallerVar); path != "" {
		if s.installer, err = installerSigner(path, timestamps); err != nil {
			return s, fmt.Errorf(advice, InstallerVar, err)
		}
	}
	return s, nil
}

func loadIdentity(path string) (*pkgsign.Identity, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return pkgsign.LoadP12(data, os.Getenv(PasswordVar))
}

func programSigner(path, timestamps string) (pki.SigningMaterial, error) {
	id, err := loadIdentity(path)
	if err != nil {
		return pki.SigningMaterial{}, err
	}
	const wholeChain = true // Apple's own certificates are added where the file lacks them
	material, err := pki.NewSigningMaterialFromP12(
		load.P12Contents{PrivateKey: id.Key, Certificate: id.Cert, Certificates: id.Chain}, wholeChain)
	if err != nil {
		return pki.SigningMaterial{}, err
	}
	material.TimestampServer = timestamps
	return *material, nil
}

func installerSigner(path, timestamps string) (xar.Signer, error) {
	id, err := loadIdentity(path)
	if err != nil {
		return nil, err
	}
	var options pkgsign.SignOptions
	if timestamps != "" {
		options.Timestamper = pkgsign.NewHTTPTimestamper(timestamps)
	}
	return pkgsign.NewSigner(id, options)
}

// signProgram replaces the signature of a program for one architecture. It is put
// together from quill's parts because quill's own Sign comes with an SDK for AWS.
func signProgram(path, arch, id string, material pki.SigningMaterial) error {
	program, err := macho.NewFile(path)
	if err != nil {
		return err
	}
	defer program.Close()
	if !strings.EqualFold(program.Cpu.String(), "Cpu"+arch) {
		return fmt.Errorf("it was compiled for %s", program.Cpu)
	}
	if err := program.RemoveSigningContent(); err != nil {
		return err
	}
	if err := alignEnd(program); err != nil {
		return err
	}
	if err := program.AddEmptyCodeSigningCmd(); err != nil {
		return err
	}
	// The signature covers the header that gives its size, so a draft is made to measure it.
	size, draft, err := sign.GenerateSigningSuperBlob(id, program, material, "", 0)
	if err != nil {
		return err
	}
	if err := sign.UpdateSuperBlobOffsetReferences(program, uint64(len(draft))); err != nil {
		return err
	}
	_, signature, err := sign.GenerateSigningSuperBlob(id, program, material, "", size)
	if err != nil {
		return err
	}
	place, _, err := program.CodeSigningCmd()
	if err != nil {
		return err
	}
	return program.Patch(signature, len(signature), uint64(place.DataOffset))
}

// alignEnd pads the last segment, so that the signature starts where Apple's tools expect one to.
func alignEnd(program *macho.File) error {
	const alignment = 16
	segment := program.Segment("__LINKEDIT").SegmentHeader
	end := segment.Offset + segment.Filesz
	padding := make([]byte, -end%alignment)
	if err := program.Patch(padding, len(padding), end); err != nil {
		return err
	}
	segment.Filesz += uint64(len(padding))
	return program.UpdateSegmentHeader(segment)
}
