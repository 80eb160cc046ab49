package uplink

import (
	"context"
	"time"
)

// SetClock replaces the client's clock and its way of waiting.
func (c *Client) SetClock(now func() time.Time, sleep func(context.Context, time.Duration)) {
	c.now, c.sleep = now, sleep
}
