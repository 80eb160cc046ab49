package link

import (
	"log/slog"
	"time"

	"halofy-agent/agent/health"
	"halofy-agent/agent/snapshot"
)

// dozed is how far apart two calls of Tend must be to show that the device slept, or that its clock was set.
const dozed = 30 * time.Second

// Tend takes up changed settings, and mends what a sleep or a full disk has broken. It is due every few seconds.
func (l *Link) Tend() {
	l.reload()
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Now().Round(0) // the monotonic clock stands still in a sleep
	if now.Sub(l.tended).Abs() > dozed && l.client != nil {
		// No connection outlives a sleep, and the network does not say so.
		slog.Info("the device has slept, or its clock was set; connecting anew")
		l.client.HangUp()
		l.Nudge()
	}
	if l.tended = now; l.health.SnapshotError != "" || l.unstored != nil {
		l.publish()
	}
}

// publish writes the device's part of the snapshot, with any bundle that is yet to be stored. The caller holds mu.
func (l *Link) publish() {
	err := snapshot.WriteDevice(l.dir, l.snapshot())
	if err == nil && l.unstored != nil {
		if err = snapshot.WritePolicy(l.dir, l.unstored); err == nil {
			l.unstored = nil
		}
	}
	l.health.SnapshotError = health.Text(err)
}

// Now returns a time that no jump of the device's clock has moved since the service
// started, and whether it is the server's.
func (l *Link) Now() (now time.Time, heard bool) {
	if client, err := l.Client(); err == nil {
		if now, heard = client.Now(); heard {
			return now, true
		}
	}
	return l.started.Now(), false
}
