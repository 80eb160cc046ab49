package api

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"time"

	"halofy-agent/protocol"
	"halofy-agent/server/store"
)

func (a *API) heartbeat(r signed, device store.Device) (any, error) {
	beat, err := decode[protocol.Heartbeat](r.body)
	if err != nil {
		return nil, err
	}
	named, err := a.Store.Report(r.Context(), device, &beat)
	if err != nil {
		return nil, err
	}
	if err := a.Store.Overtake(r.Context(), device, beat.Policy); err != nil {
		return nil, err
	}
	// Watching starts before the first look, so that no change falls between them.
	changed, stop := a.Store.Watch(device)
	defer stop()
	known := beat.Tag
	timeout := time.After(time.Duration(min(max(beat.Wait, 0), int(protocol.MaxWait.Seconds()))) * time.Second)
	for {
		orders, err := a.orders(r.Context(), r.proof.Key, named)
		if err != nil || orders.Tag != known {
			return orders, err
		}
		select {
		case <-changed:
			continue
		case <-timeout:
		case <-a.Stopping:
		case <-r.Context().Done():
		}
		return orders, nil
	}
}

// orders looks the device up again, since it may be revoked while it waits.
func (a *API) orders(ctx context.Context, key protocol.Key, named map[protocol.Key]bool) (protocol.Orders, error) {
	orders := protocol.Orders{Disclosure: a.Disclosure()}
	device, err := a.Store.Device(ctx, key)
	if err != nil {
		return orders, err
	}
	if orders.Policy, err = a.Store.Revision(ctx); err != nil {
		return orders, err
	}
	// Read after the revision, the keys include the one that signed it.
	if orders.PolicyKeys, err = a.Store.Successions(ctx); err != nil {
		return orders, err
	}
	if orders.Keys, err = a.Store.KeyStatuses(ctx, device); err != nil {
		return orders, err
	}
	orders.Keys = slices.DeleteFunc(orders.Keys, func(k protocol.KeyStatus) bool { return !named[k.Key] })
	if err := a.Store.AddLimits(ctx, orders.Keys); err != nil {
		return orders, err
	}
	if err := a.Store.AddGrants(ctx, device, orders.Keys); err != nil {
		return orders, err
	}
	if err := a.Store.AddContent(ctx, orders.Keys); err != nil {
		return orders, err
	}
	if err := a.Store.AddSetupRequests(ctx, device, orders.Keys); err != nil {
		return orders, err
	}
	untagged, err := json.Marshal(orders)
	sum := sha256.Sum256(untagged)
	orders.Tag = hex.EncodeToString(sum[:16])
	return orders, err
}
