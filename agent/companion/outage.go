package companion

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"

	"halofy-agent/agent/clock"
	"halofy-agent/agent/control"
	"halofy-agent/agent/snapshot"
	"halofy-agent/agent/spool"
	"halofy-agent/agent/state"
	"halofy-agent/protocol/input"
)

// Spool returns what hooks left while the service was down.
func (c *Companion) Spool() (spool.Spool, error) {
	device, err := snapshot.ReadDevice(state.Dir(c.service.Place.State()))
	return spool.Open(c.service.Place.Own(), device.SpoolKey), err
}

// HandOver gives the spool to the service.
func (c *Companion) HandOver(ctx context.Context) error {
	waiting, err := c.Spool()
	return errors.Join(err, waiting.Drain(func(sealed []byte) error {
		_, err := control.HandOver.Call(ctx, c.service, sealed)
		return err
	}))
}

// Hold pauses sharing while the service is down. Hooks look for the file themselves. It is dated when the
// pause began, and says when that is to end by itself, if it is.
func (c *Companion) Hold(until time.Time) error {
	path, since := c.service.Place.Hold(), time.Now()
	if earlier, err := os.Stat(path); err == nil {
		since = earlier.ModTime()
	}
	text, err := until.MarshalText()
	if !until.IsZero() {
		timer, _ := json.Marshal(clock.Start(time.Until(until))) // two numbers
		text = slices.Concat(text, []byte("\n"), timer)
	}
	return errors.Join(err, os.MkdirAll(c.service.Place.Own(), 0o700), os.WriteFile(path, text, 0o600),
		os.Chtimes(path, since, since))
}

// ReportHold tells the service of a pause that was made without it, from the time when it was made.
func (c *Companion) ReportHold(ctx context.Context) error {
	hold, absent := os.Stat(c.service.Place.Hold())
	if absent != nil {
		return nil //nolint:nilerr // there is none to report
	}
	pause := control.Change{Paused: new(true), Since: hold.ModTime()}
	if text, err := input.File(c.service.Place.Hold(), input.MaxSmall); err == nil {
		until, timer, _ := bytes.Cut(text, []byte("\n"))
		_ = pause.Until.UnmarshalText(until)    // otherwise it lasts until it is ended
		_ = json.Unmarshal(timer, &pause.Timer) // otherwise the clock says how much is left
	} else if errors.Is(err, fs.ErrNotExist) { // another of the account's programs has reported it
		return nil
	}
	if _, err := control.Choose.Call(ctx, c.service, pause); err != nil {
		return err
	}
	return os.RemoveAll(c.service.Place.Hold()) // which another may have done meanwhile
}
