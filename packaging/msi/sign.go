package msi

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// The environment variables that ask for Authenticode signatures.
const (
	// CertVar names a PKCS #12 file or, with KeyVar, a PEM file with the certificate and its chain.
	CertVar = "HALOFY_WINDOWS_CERT"
	// KeyVar names the PEM file of the certificate's key.
	KeyVar = "HALOFY_WINDOWS_KEY"
	// PasswordVar holds the password of either.
	PasswordVar = "HALOFY_WINDOWS_PASSWORD"
	// TimestampVar holds the URL of an RFC 3161 service. Without one, a signature expires with its certificate.
	TimestampVar = "HALOFY_WINDOWS_TIMESTAMP"
)

// signFunc signs a file of the working folder in place.
type signFunc func(ctx context.Context, name string) error

// signer returns a signFunc that does nothing if no certificate is named.
func signer(dir string) (signFunc, error) {
	cert, key := os.Getenv(CertVar), os.Getenv(KeyVar)
	if cert == "" {
		if key != "" || os.Getenv(PasswordVar) != "" {
			return nil, fmt.Errorf("a signing key or password is set, but no certificate; set %s too", CertVar)
		}
		return func(context.Context, string) error { return nil }, nil
	}
	// By way of a file, since every account can see a command's arguments.
	password := filepath.Join(dir, "password")
	args := []string{"sign", "-h", "sha256", "-n", "Halofy agent", "-readpass", password}
	if key == "" {
		args = append(args, "-pkcs12", cert)
	} else {
		args = append(args, "-certs", cert, "-key", key)
	}
	if service := os.Getenv(TimestampVar); service != "" {
		args = append(args, "-ts", service)
	}
	return func(ctx context.Context, name string) error {
		in, out := filepath.Join(dir, name), filepath.Join(dir, "signed-"+name)
		if err := run(ctx, "", "osslsigncode", append(args, "-in", in, "-out", out)...); err != nil {
			return errors.Join(fmt.Errorf("%s was not signed; check %s, %s and %s", name, CertVar, KeyVar, PasswordVar), err)
		}
		return os.Rename(out, in)
	}, os.WriteFile(password, []byte(os.Getenv(PasswordVar)+"\n"), 0o600)
}
