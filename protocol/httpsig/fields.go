package httpsig

import (
	"bytes"
	"crypto/sha256"
	"crypto/sha512"
	"errors"
	"fmt"
	"net/http"

	"github.com/dunglas/httpsfv"
)

const (
	digestHeader = "Content-Digest"
	// maxField bounds each header that is parsed, and so the work that a stranger can ask for.
	maxField = 2048
)

// setMember sets a header to a dictionary of one member.
func setMember(h http.Header, header, name string, member httpsfv.Member) error {
	members := httpsfv.NewDictionary()
	members.Add(name, member)
	value, err := httpsfv.Marshal(members)
	if err != nil {
		return fmt.Errorf("cannot write the %s header: %w", header, err)
	}
	h.Set(header, value)
	return nil
}

// dictionary parses a header that must be present.
func dictionary(h http.Header, header string) (*httpsfv.Dictionary, error) {
	lines, size := h.Values(header), 0
	for _, line := range lines {
		size += len(line)
	}
	if size > maxField {
		return nil, fmt.Errorf("the %s header is over %d bytes", header, maxField)
	}
	members, err := httpsfv.UnmarshalDictionary(lines)
	if err != nil {
		return nil, fmt.Errorf("the %s header is malformed", header)
	}
	if len(members.Names()) == 0 {
		return nil, fmt.Errorf("the %s header is missing", header)
	}
	return members, nil
}

// bytesOf returns a member that is a byte sequence, and nil for any other.
func bytesOf(members *httpsfv.Dictionary, name string) []byte {
	member, _ := members.Get(name)
	item, _ := member.(httpsfv.Item)
	value, _ := item.Value.([]byte)
	return value
}

// parameter returns a parameter if it is present and of type T.
func parameter[T any](params *httpsfv.Params, name string) (T, bool) {
	value, _ := params.Get(name)
	typed, ok := value.(T)
	return typed, ok
}

func setDigest(h http.Header, body []byte) error {
	sum := sha256.Sum256(body)
	return setMember(h, digestHeader, "sha-256", httpsfv.NewItem(sum[:]))
}

// checkDigest wants at least one digest of a kind that it knows, and all of those to match.
func checkDigest(h http.Header, body []byte) error {
	digests, err := dictionary(h, digestHeader)
	if err != nil {
		return err
	}
	err = errors.New("the Content-Digest header has neither sha-256 nor sha-512")
	for _, name := range digests.Names() {
		var sum []byte
		switch name {
		case "sha-256":
			sum = new(sha256.Sum256(body))[:]
		case "sha-512":
			sum = new(sha512.Sum512(body))[:]
		default:
			continue
		}
		if !bytes.Equal(bytesOf(digests, name), sum) {
			return errors.New("the body does not match its Content-Digest")
		}
		err = nil
	}
	return err
}
