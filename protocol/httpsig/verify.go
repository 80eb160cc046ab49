package httpsig

import (
	"cmp"
	"crypto/ed25519"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/dunglas/httpsfv"

	"halofy-agent/protocol"
)

const (
	// MaxNonce is the longest nonce, in bytes.
	MaxNonce = 128
	// maxSignatures is the most that one request carries. Proxies may add their own.
	maxSignatures = 4
)

// Proof says which key signed a request.
type Proof struct {
	Key   protocol.Key
	Nonce string
	// Expires is when Verify starts to refuse the request as stale. Until
	// then, the server must remember the nonce to refuse a replay.
	Expires time.Time
}

// Verify checks the signature of a request and its body. Its error is a
// *protocol.Problem: StaleSignature if only the time is wrong, else BadSignature.
//
// Of several signatures, it judges only the first that has the required form.
func Verify(r *http.Request, body []byte, now time.Time) (Proof, error) {
	proof, err := VerifyHead(r, now)
	if tampered := VerifyBody(r, body); tampered != nil && (err == nil || isStale(err)) {
		return Proof{}, tampered
	}
	return proof, err
}

func isStale(err error) bool {
	problem, _ := errors.AsType[*protocol.Problem](err)
	return problem.Code == protocol.StaleSignature
}

// VerifyBody is the half of Verify that checks the body against its digest.
func VerifyBody(r *http.Request, body []byte) error { return refusal(checkDigest(r.Header, body)) }

func refusal(err error) error {
	if err == nil {
		return nil
	}
	return &protocol.Problem{
		Code: protocol.BadSignature, Description: fmt.Sprintf("the request's signature was refused: %v", err),
	}
}

// VerifyHead is the other half. With it a server can turn an unknown key away
// before it reads a large body.
func VerifyHead(r *http.Request, now time.Time) (Proof, error) {
	s, err := find(r.Header)
	if err == nil {
		err = s.check(r)
	}
	if err != nil {
		return Proof{}, refusal(err)
	}
	if now.Before(s.created.Add(-Window)) || !now.Before(s.proof.Expires) {
		return Proof{}, &protocol.Problem{
			Code: protocol.StaleSignature,
			Description: "the request's signature is out of date: the server's time is " +
				now.UTC().Format(time.RFC3339) + "; check the device's clock",
		}
	}
	return s.proof, nil
}

// A signature is one that has the required form, and is not yet checked.
type signature struct {
	input   httpsfv.InnerList
	value   []byte
	public  ed25519.PublicKey
	created time.Time
	proof   Proof
}

func find(h http.Header) (signature, error) {
	inputs, err := dictionary(h, inputHeader)
	if err != nil {
		return signature{}, err
	}
	values, err := dictionary(h, signatureHeader)
	if err != nil {
		return signature{}, err
	}
	if len(inputs.Names()) > maxSignatures {
		return signature{}, fmt.Errorf("there are over %d signatures", maxSignatures)
	}
	var first error
	for _, name := range inputs.Names() {
		member, _ := inputs.Get(name)
		s, err := parse(member, bytesOf(values, name))
		if err == nil {
			return s, nil
		}
		first = cmp.Or(first, err)
	}
	return signature{}, first
}

func parse(member httpsfv.Member, value []byte) (signature, error) {
	input, _ := member.(httpsfv.InnerList)
	for _, name := range required() {
		whole := func(item httpsfv.Item) bool { return item.Value == name && len(item.Params.Names()) == 0 }
		if !slices.ContainsFunc(input.Items, whole) {
			return signature{}, fmt.Errorf("it does not cover %s", name)
		}
	}
	created, dated := parameter[int64](input.Params, "created")
	nonce, _ := parameter[string](input.Params, "nonce")
	key, _ := parameter[string](input.Params, "keyid")
	public, err := protocol.Key(key).Public()
	alg, named := input.Params.Get("alg")
	switch {
	case !dated:
		return signature{}, errors.New("it has no created time")
	case nonce == "" || len(nonce) > MaxNonce:
		return signature{}, fmt.Errorf("it needs a nonce of 1 to %d bytes", MaxNonce)
	case err != nil:
		return signature{}, fmt.Errorf("its keyid is %w", err)
	case named && alg != algorithm:
		return signature{}, errors.New("its alg is not " + algorithm)
	}

	s := signature{input: input, value: value, public: public, created: time.Unix(created, 0)}
	s.proof = Proof{Key: protocol.Key(key), Nonce: nonce, Expires: s.created.Add(Window)}
	if expires, ok := parameter[int64](input.Params, "expires"); ok && expires < s.proof.Expires.Unix() {
		s.proof.Expires = time.Unix(expires, 0)
	}
	return s, nil
}

func (s *signature) check(r *http.Request) error {
	text, err := signatureBase(r, s.input)
	if err != nil {
		return err
	}
	if !ed25519.Verify(s.public, text, s.value) {
		return errors.New("it does not match the request; check that no proxy rewrites the path or query")
	}
	return nil
}
