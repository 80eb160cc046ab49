package api

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"time"

	"halofy-agent/protocol"
	"halofy-agent/server/store"
)

func (a *API) heartbeat(r signed, device store.Device) (any, error) {
	beat, err := decode[protocol.Heartbeat](r.body)
	if err != nil {
		return nil, err
	}
	poll, err := a.Store.Report(r.Context(), device, &beat)
	if err != nil {
		return nil, err
	}
	r.leave()
	known, wait := beat.Tag, time.Duration(min(max(beat.Wait, 0), int(protocol.MaxWait.Seconds())))*time.Second
	waiting, cancel := context.WithTimeout(r.Context(), wait)
	defer cancel()
	defer context.AfterFunc(a.Running, cancel)()
	for {
		orders, err := a.tagged(poll.Orders)
		if err != nil || orders.Tag != known || waiting.Err() != nil {
			return orders, err
		}
		if err := poll.Wait(waiting); err != nil {
			return nil, err
		}
	}
}

func (a *API) tagged(orders protocol.Orders) (protocol.Orders, error) {
	orders.Disclosure = a.Disclosure()
	untagged, err := json.Marshal(orders)
	sum := sha256.Sum256(untagged)
	orders.Tag = hex.EncodeToString(sum[:16])
	return orders, err
}
