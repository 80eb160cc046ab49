package gateway

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"io/fs"
	"net"
	"time"

	"halofy-agent/agent/state"
)

// keys is what the gateway keeps across restarts, for the service alone.
type keys struct {
	Port int `json:"port,omitempty"` // the last one that it listened on
	// Secret is what placeholders are derived from.
	Secret      []byte `json:"secret"`
	Certificate []byte `json:"certificate"`
	Key         []byte `json:"key"`
}

// openKeys loads the keys, or makes new ones.
func openKeys(path string) (*keys, error) {
	k, err := state.Recover[keys](path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, state.ErrDamaged) {
		return nil, err
	}
	if _, err := x509.ParseECPrivateKey(k.Key); err == nil && len(k.Secret) > 0 {
		return &k, nil
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	// It is no authority: a host that trusts it trusts this one address, and nothing else.
	self := &x509.Certificate{
		Subject: pkix.Name{CommonName: "Halofy gateway"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore: time.Unix(0, 0), NotAfter: time.Now().AddDate(100, 0, 0), BasicConstraintsValid: true,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	k = keys{Secret: []byte(rand.Text())}
	if k.Certificate, err = x509.CreateCertificate(rand.Reader, self, self, key.Public(), key); err != nil {
		return nil, err
	}
	k.Key, err = x509.MarshalECPrivateKey(key)
	return &k, err
}

func (k *keys) pem() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: k.Certificate})
}

// trusted is what hosts are to trust. They have one setting for further certificates, so the company's go there too.
func (k *keys) trusted(ca []byte) []byte { return append(k.pem(), certificatesIn(ca)...) }

// certificatesIn leaves out whatever else a PEM file holds, such as a key.
func certificatesIn(file []byte) (certificates []byte) {
	for block, rest := pem.Decode(file); block != nil; block, rest = pem.Decode(rest) {
		if block.Type == "CERTIFICATE" {
			certificates = append(certificates, pem.EncodeToMemory(block)...)
		}
	}
	return certificates
}

func (k *keys) tlsConfig() *tls.Config {
	key, _ := x509.ParseECPrivateKey(k.Key) // openKeys has tried
	return &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{k.Certificate}, PrivateKey: key}}}
}
