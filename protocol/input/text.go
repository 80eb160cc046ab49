package input

import (
	"crypto/x509"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxCertificates is the limit of a PEM file. All the public authorities together take a twentieth of it.
const MaxCertificates = 4 << 20

// Decoding reads text as UTF-8, whichever byte-order mark it starts with. Without one, nothing is changed.
func Decoding(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// Decode is Decoding for text that has been read.
func Decode(data []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // what is invalid is replaced
	return text
}

// Text returns the text of a file that a person has named.
func Text(path string, limit int64) ([]byte, error) {
	data, err := read(path, limit)
	return Decode(data), err
}

// Token returns the one value in a file, without the space around it.
func Token(path string) (string, error) {
	text, err := Text(path, MaxSmall)
	return strings.TrimSpace(string(text)), err
}

// Roots returns the system's certificate authorities, and those in a PEM file.
func Roots(path string) (*x509.CertPool, error) {
	certificates, err := Text(path, MaxCertificates)
	if err != nil {
		return nil, err
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		return nil, fmt.Errorf("cannot read the system's certificates: %w", err)
	}
	if !roots.AppendCertsFromPEM(certificates) {
		return nil, fmt.Errorf("%s holds no certificate; it must be PEM, with BEGIN CERTIFICATE lines", path)
	}
	return roots, nil
}

// NoBreakSpace looks like a space, and no parser takes it for one. It comes with text that is pasted from a web page.
const NoBreakSpace = "\u00a0"

// Pasted returns a clause for the error about a text that does not parse, if it has a NoBreakSpace, or else "".
func Pasted(text string) string {
	before, _, found := strings.Cut(text, NoBreakSpace)
	if !found {
		return ""
	}
	return fmt.Sprintf("; line %d has a no-break space, so type its spaces again", 1+strings.Count(before, "\n"))
}

// LF returns text in which every line end, whether CRLF or a lone CR, is LF.
func LF(text string) string { return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text) }
