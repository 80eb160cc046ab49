package api

import (
	"bytes"
	"context"
	"io"
	"net/http"

	"halofy-agent/protocol"
	"halofy-agent/protocol/httpsig"
)

// signed is a request whose signature is good and fresh.
type signed struct {
	*http.Request
	body  []byte
	proof httpsig.Proof
	// leave gives up the request's room at the door, for one that goes on to wait.
	leave func()
}

// byNewKey admits any key. The store spends the nonce if it honours the request.
func (a *API) byNewKey(handle func(signed) (any, error)) handler {
	door := newDoor()
	return func(r *http.Request) (any, error) {
		body, err := readBody(r, MaxRequest)
		if err != nil {
			return nil, err
		}
		proof, err := httpsig.Verify(r, body, a.Store.Now())
		if err != nil {
			return nil, err
		}
		leave, err := door.enter(r, proof.Key, MaxRequest)
		if err != nil {
			return nil, err
		}
		defer leave()
		return handle(signed{r, body, proof, leave})
	}
}

// byKey admits the keys that find knows, once for each signature. Nothing is
// cached, so a revocation holds from the next request on.
//
// No caller's line sets how long the first door is held: a short body has arrived
// before it, and a long one is read behind a second door, which only known keys reach.
func byKey[Caller any](a *API, limit int64, find func(context.Context, protocol.Key) (Caller, error),
	handle func(signed, Caller) (any, error),
) handler {
	first, second := newDoor(), newDoor()
	return func(r *http.Request) (any, error) {
		proof, err := httpsig.VerifyHead(r, a.Store.Now())
		if err != nil {
			return nil, err
		}
		short, err := awaitShort(r)
		if err != nil {
			return nil, err
		}
		leave, err := first.enter(r, proof.Key, MaxRequest)
		if err != nil {
			return nil, err
		}
		defer leave()
		caller, err := find(r.Context(), proof.Key) // first, so that a stranger's long body is never read
		if err != nil {
			return nil, err
		}
		if !short {
			leave()
			if leave, err = second.enter(r, proof.Key, limit); err != nil {
				return nil, err
			}
			defer leave()
		}
		body, err := readBody(r, limit)
		if err == nil {
			err = httpsig.VerifyBody(r, body)
		}
		if err == nil {
			err = a.Store.Spend(r.Context(), proof)
		}
		if err != nil {
			return nil, err
		}
		return handle(signed{r, body, proof, leave}, caller)
	}
}

// awaitShort waits for a body of up to MaxRequest bytes, and reports whether it is one. It is left to be read.
func awaitShort(r *http.Request) (bool, error) {
	if r.ContentLength > MaxRequest {
		return false, nil
	}
	start, err := io.ReadAll(io.LimitReader(r.Body, MaxRequest+1))
	if err != nil {
		return false, cutOff()
	}
	r.Body = io.NopCloser(io.MultiReader(bytes.NewReader(start), r.Body)) // the server closes the original
	return len(start) <= MaxRequest, nil
}
