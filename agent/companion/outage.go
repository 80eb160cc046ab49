package companion

import (
	"context"
	"errors"
	"os"

	"halofy-agent/agent/control"
	"halofy-agent/agent/snapshot"
	"halofy-agent/agent/spool"
	"halofy-agent/agent/state"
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

// Hold pauses sharing while the service is down. Hooks look for the file themselves.
func (c *Companion) Hold() error {
	if c.Held() {
		return nil
	}
	return errors.Join(os.MkdirAll(c.service.Place.Own(), 0o700), os.WriteFile(c.service.Place.Hold(), nil, 0o600))
}

// Held reports whether there is a pause that the service has not been told of.
func (c *Companion) Held() bool {
	_, err := os.Stat(c.service.Place.Hold())
	return err == nil
}

// ReportHold tells the service of such a pause, from the time when it was made.
func (c *Companion) ReportHold(ctx context.Context) error {
	hold, absent := os.Stat(c.service.Place.Hold())
	if absent != nil {
		return nil //nolint:nilerr // there is none to report
	}
	pause := control.Change{Paused: new(true), Since: hold.ModTime()}
	if _, err := control.Choose.Call(ctx, c.service, pause); err != nil {
		return err
	}
	return os.Remove(c.service.Place.Hold())
}
