package api

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/server/admin"
	"halofy-agent/server/store"
)

// batch is a protocol.Batch with room for one event too many. The decoder skips
// what does not fit, so millions of tiny events cost no memory.
type batch struct {
	Events [protocol.MaxBatch + 1]json.RawMessage `json:"events"`
}

func (a *API) append(r signed, account store.Account) (any, error) {
	upload, err := decode[batch](unescapeHTML(r.body))
	if err != nil {
		return nil, err
	}
	count := slices.IndexFunc(upload.Events[:], func(raw json.RawMessage) bool { return raw == nil })
	if count < 0 {
		return nil, admin.Refuse(protocol.TooLarge, "the batch has over %d events; send fewer at once", protocol.MaxBatch)
	}
	lapse, err := a.Store.Lapse(r.Context(), account)
	if err != nil {
		return nil, err
	}
	results := make([]protocol.Result, count)
	var admitted []*event.Event
	for i, raw := range upload.Events[:count] {
		e := new(event.Event)
		err := admit(raw, e, account.Consent)
		if err == nil && !lapse.Admits(e) {
			err = store.ErrOutdated
		}
		if err != nil {
			results[i] = protocol.Result{ID: idOf(raw), Fate: protocol.Refused, Reason: err.Error()}
			continue
		}
		results[i].ID, admitted = e.ID, append(admitted, e)
	}
	fates, err := a.Store.Append(r.Context(), account, admitted)
	if err != nil {
		return nil, err
	}
	for i := range results {
		if results[i].Fate == "" {
			results[i].Fate, fates = fates[0], fates[1:]
		}
	}
	return protocol.Ack{Results: results}, nil
}

// admit decodes an event, and says why it can never be archived, if so.
func admit(raw json.RawMessage, e *event.Event, consent protocol.Consent) error {
	if err := json.Unmarshal(raw, e); err != nil {
		return fmt.Errorf("it is malformed: %.200w", err)
	}
	if e.Content.Size() == 0 {
		e.Content = nil
	}
	if err := e.Validate(); err != nil {
		return err
	}
	shared := func(c event.Category) bool { return slices.Contains(consent.Categories, c) }
	withheld := func(c event.Category) bool { return !shared(c) }
	hostless := e.Host == "" && e.Type == event.Gap // a gap in the queue itself
	switch {
	case e.Seq > math.MaxInt64:
		return errors.New("its seq is absurd")
	case !hostless && !slices.Contains(consent.Hosts, e.Host):
		return fmt.Errorf("the consent does not cover the host %q", e.Host)
	case !slices.ContainsFunc(e.Needs(), shared):
		return fmt.Errorf("the consent does not cover %s events", e.Type)
	case e.Content != nil && slices.ContainsFunc(e.ContentNeeds(), withheld):
		return errors.New("the consent does not cover its content")
	}
	return nil
}

// idOf returns the id of an event even if the rest of it cannot be read.
func idOf(raw json.RawMessage) string {
	var e struct{ ID string }
	_ = json.Unmarshal(raw, &e) // without an id, its place in the Ack names it
	return e.ID
}

// unescapeHTML undoes the escapes that Go's encoder adds by default. A tool's
// input is stored as it was sent, where they would count sixfold against its size
// limit, and hide "a > b" from a search of the export.
func unescapeHTML(body []byte) []byte {
	if !bytes.Contains(body, []byte(`\u00`)) {
		return body
	}
	plain := strings.NewReplacer(`\\`, `\\`, `\u003c`, "<", `\u003e`, ">", `\u0026`, "&")
	return []byte(plain.Replace(string(body)))
}
