// Package httpsig signs and verifies requests with Ed25519, as RFC 9421 has it.
//
// A signature covers the method, the path, the query and a digest of the body
// (RFC 9530). Its keyid is the public key itself, so Verify needs no lookup: it
// proves which key signed, and leaves two questions to the server, whom that key
// stands for and whether the nonce is new.
//
// The authority is not covered. A TLS proxy in front of the server may rewrite
// Host, which would fail every request. Covering it would only stop one server
// from replaying a request to another, and a key is known to just one.
package httpsig

import (
	"crypto/ed25519"
	"crypto/rand"
	"fmt"
	"net/http"
	"time"

	"github.com/dunglas/httpsfv"

	"halofy-agent/protocol"
)

// Window is how far a signature's time may be from the server's, either way.
const Window = 5 * time.Minute

const (
	inputHeader     = "Signature-Input"
	signatureHeader = "Signature"
	algorithm       = "ed25519"
	label           = "halofy"
)

// required lists the components that every signature covers.
func required() []string { return []string{"@method", "@path", "@query", "content-digest"} }

// Sign sets the Content-Digest, Signature-Input and Signature headers of r,
// which must be sent with body.
func Sign(r *http.Request, body []byte, key ed25519.PrivateKey, now time.Time) error {
	if len(key) != ed25519.PrivateKeySize {
		return fmt.Errorf("cannot sign with a key of %d bytes: an Ed25519 key has %d", len(key), ed25519.PrivateKeySize)
	}
	if err := setDigest(r.Header, body); err != nil {
		return err
	}
	input := httpsfv.InnerList{Params: httpsfv.NewParams()}
	for _, name := range required() {
		input.Items = append(input.Items, httpsfv.NewItem(name))
	}
	input.Params.Add("created", now.Unix())
	input.Params.Add("nonce", rand.Text())
	input.Params.Add("keyid", string(protocol.KeyOf(key)))
	input.Params.Add("alg", algorithm)

	text, err := signatureBase(r, input)
	if err != nil {
		return err
	}
	if err := setMember(r.Header, inputHeader, label, input); err != nil {
		return err
	}
	return setMember(r.Header, signatureHeader, label, httpsfv.NewItem(ed25519.Sign(key, text)))
}
