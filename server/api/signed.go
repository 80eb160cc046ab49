package api

import (
	"context"
	"net/http"

	"halofy-agent/protocol"
	"halofy-agent/protocol/httpsig"
)

// signed is a request whose signature is good and fresh.
type signed struct {
	*http.Request
	body  []byte
	proof httpsig.Proof
}

func (a *API) verify(r *http.Request, limit int64) (signed, error) {
	body, err := readBody(r, limit)
	if err != nil {
		return signed{}, err
	}
	proof, err := httpsig.Verify(r, body, a.Store.Now())
	return signed{r, body, proof}, err
}

// byNewKey admits any key. The store spends the nonce if it honours the request.
func (a *API) byNewKey(handle func(signed) (any, error)) handler {
	return func(r *http.Request) (any, error) {
		request, err := a.verify(r, MaxRequest)
		if err != nil {
			return nil, err
		}
		return handle(request)
	}
}

// byKey admits the keys that find knows, once for each signature. Nothing is
// cached, so a revocation holds from the next request on.
func byKey[Caller any](a *API, limit int64, find func(context.Context, protocol.Key) (Caller, error),
	handle func(signed, Caller) (any, error),
) handler {
	return func(r *http.Request) (any, error) {
		request, err := a.verify(r, limit)
		if err != nil {
			return nil, err
		}
		caller, err := find(r.Context(), request.proof.Key)
		if err != nil {
			return nil, err
		}
		if err := a.Store.Spend(r.Context(), request.proof); err != nil {
			return nil, err
		}
		return handle(request, caller)
	}
}
