package protocol

import "crypto/ed25519"

// Succession is one change of the key that signs policy, signed by the key before.
type Succession struct {
	Key       Key    `json:"key"`
	Signature []byte `json:"signature"`
}

// Succeed hands over from one policy key to the next.
func Succeed(old ed25519.PrivateKey, next Key) Succession {
	return Succession{Key: next, Signature: ed25519.Sign(old, successionText(next))}
}

// Follow returns the last key that a chain, oldest first, leads to from a trusted one.
func Follow(trusted Key, chain []Succession) Key {
	for _, step := range chain {
		if public, err := trusted.Public(); err == nil && ed25519.Verify(public, successionText(step.Key), step.Signature) {
			trusted = step.Key
		}
	}
	return trusted
}

func successionText(next Key) []byte { return []byte("halofy policy key v1\n" + next) }
