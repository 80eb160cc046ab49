// Package protocol holds the types that devices and the server exchange.
//
// There are two kinds of key. A device key may report health and fetch policy.
// An account key, bound to a person by sign-in, may upload that person's events.
// Every request but Info is signed with one of them (see httpsig), and the server
// takes the caller's identity from the key alone. docs/protocol.md is the reference.
package protocol

import (
	"crypto/ed25519"
	"encoding/base64"
	"errors"
	"net"
	"strings"
	"time"
)

// The routes that devices call.
const (
	InfoPath          = "/v1/info"              // GET, unsigned
	EnrollPath        = "/v1/enroll"            // POST, by the new device key
	AuthorizePath     = "/v1/connect/authorize" // POST, by the new account key
	TokenPath         = "/v1/connect/token"     // POST, by the new account key
	ClaimPath         = "/v1/claims/redeem"     // POST, by the new account key
	HeartbeatPath     = "/v1/heartbeat"         // POST, by the device key
	PolicyPath        = "/v1/policy"            // GET, by the device key
	EventsPath        = "/v1/events"            // POST, by the account key
	LogoutPath        = "/v1/logout"            // POST, by the account key
	RetirePath        = "/v1/retire"            // POST, by the device key
	CheckPath         = "/v1/budget/check"      // POST, by the account key
	UsagePath         = "/v1/usage"             // POST, by the account key
	SubscriptionsPath = "/v1/subscriptions"     // POST, by the account key
	GrantsPath        = "/v1/grants"            // POST, by the account key
)

// Info is what anyone may learn about a server.
type Info struct {
	Version    string     `json:"version"`
	Time       time.Time  `json:"time"`
	Disclosure Disclosure `json:"disclosure"`
}

// Key is an Ed25519 public key in unpadded base64url. It is also the key's id.
type Key string

// KeyOf returns the public half of a private key.
func KeyOf(private ed25519.PrivateKey) Key {
	return Key(base64.RawURLEncoding.EncodeToString(private[ed25519.SeedSize:]))
}

// Public decodes k.
func (k Key) Public() (ed25519.PublicKey, error) {
	public, err := base64.RawURLEncoding.Strict().DecodeString(string(k))
	// The decoder skips line breaks, which would give a key a second spelling.
	if err != nil || len(public) != ed25519.PublicKeySize || len(k) != base64.RawURLEncoding.EncodedLen(len(public)) {
		return nil, errors.New("not an Ed25519 public key in base64url")
	}
	return public, nil
}

// Loopback reports whether the host of a URL is this machine. Nothing else may be spoken to without TLS.
func Loopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}
