package admin

import (
	"bytes"
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"halofy-agent/protocol"
	"halofy-agent/protocol/input"
)

// ErasureFormat is the version of a Certificate's statement.
const ErasureFormat = 1

// erasureContext keeps a certificate's signature from passing for any other.
const erasureContext = "halofy erasure certificate\n"

// NewErasure asks for a person to be erased.
type NewErasure struct {
	Email string `json:"email"`
	Apply bool   `json:"apply,omitempty"`
}

// Erasure says what was deleted of a person, or would be.
type Erasure struct {
	Version int              `json:"version"`
	Person  string           `json:"person"`          // their id
	Email   string           `json:"email,omitempty"` // the server's own copy leaves it out
	Time    time.Time        `json:"time,omitzero"`
	Rows    map[string]int64 `json:"rows"` // deleted, by table
	// Mentions counts the rows that stay, in which their address was replaced.
	Mentions int64 `json:"mentions"`
}

// Erased answers a NewErasure. A preview has no certificate.
type Erased struct {
	Erasure
	Certificate *Certificate `json:"certificate,omitempty"`
}

// Certificate is a server's signed word that it erased a person.
type Certificate struct {
	Statement json.RawMessage `json:"statement"` // an Erasure
	Key       protocol.Key    `json:"key"`
	Signature []byte          `json:"signature"`
}

// ErasureKey is the key that signs a server's certificates.
type ErasureKey struct {
	Key protocol.Key `json:"key"`
}

// Certify signs an erasure.
func Certify(key ed25519.PrivateKey, e Erasure) (*Certificate, error) {
	statement, err := json.Marshal(e)
	if err != nil {
		return nil, err
	}
	signature := ed25519.Sign(key, append([]byte(erasureContext), statement...))
	return &Certificate{statement, protocol.KeyOf(key), signature}, nil
}

// VerifyCertificate returns what a certificate says, if key signed it. The file may
// have been indented or saved anew. The key that it names proves nothing by itself.
func VerifyCertificate(file []byte, key protocol.Key) (e Erasure, err error) {
	var c Certificate
	signed := bytes.NewBufferString(erasureContext)
	if json.Unmarshal(input.Decode(file), &c) != nil || json.Compact(signed, c.Statement) != nil {
		return e, errors.New("it is not an erasure certificate; use the file that `halofyctl people erase` wrote")
	}
	public, err := key.Public()
	if err != nil {
		return e, errors.New("the key is not valid; use the one that `halofyctl erasures key` prints")
	}
	if !ed25519.Verify(public, signed.Bytes(), c.Signature) {
		return e, errors.New("it was changed, or this key did not sign it; do not rely on it")
	}
	if err := json.Unmarshal(c.Statement, &e); err != nil || e.Version != ErasureFormat {
		return Erasure{}, fmt.Errorf("it has format %d, which this release cannot read; upgrade", e.Version)
	}
	return e, nil
}
