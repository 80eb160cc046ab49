//go:build unix

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"syscall"
	"time"

	"github.com/shirou/gopsutil/v3/process"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
	"halofy-agent/specs/fleet"
	"halofy-agent/specs/rig"
	"halofy-agent/specs/simulator"
)

// browse opens every kind of page as an owner, and as the admin of a team that has two thirds of the fleet.
func (c *company) browse(ctx context.Context) error {
	last := url.QueryEscape(c.Devices[len(c.Devices)-seededDevices].Person)
	for i, right := range []admin.Right{
		{Role: admin.Owner, Content: true}, {Role: admin.Admin, Team: "acme/eng", Content: true},
	} {
		visitor, err := fleet.SignIn(ctx, c.config(), c.server.URL, c.Devices[i].Person, right)
		if err != nil {
			return err
		}
		pages, err := simulator.Crawl(visitor, 3, "/conversations?words=retry&person="+last, "/decisions?person="+last)
		if err != nil {
			return err
		}
		slices.SortFunc(pages, func(a, b simulator.Page) int {
			return cmp.Compare(b.Times.Percentile(50), a.Times.Percentile(50))
		})
		figure(fmt.Sprintf("%d pages as %s: the middle one, and the slowest", len(pages), right.Role),
			milliseconds(pages[len(pages)/2].Times.Percentile(50)), "")
		for n, page := range pages {
			if took := page.Times.Percentile(50); n < 3 || took >= 200 {
				figure("  "+page.Link, milliseconds(took), "200 ms")
			}
		}
	}
	return nil
}

func (c *company) beat(ctx context.Context) error {
	var files syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files); err != nil {
		return err
	}
	holding := int(min(files.Cur-2*simulator.Spare, uint64(len(c.Devices))))
	server, err := process.NewProcess(int32(c.server.Process.Pid))
	if err != nil {
		return err
	}
	before, err := server.MemoryInfo()
	if err != nil {
		return err
	}
	period, worked := time.Minute*time.Duration(len(c.Devices))/fullFleet, cpuTime(server)
	pulse, err := simulator.Beat(ctx, c.server.URL, c.Devices, period, holding)
	defer pulse.Stop()
	after, unread := server.MemoryInfo()
	if err = errors.Join(err, unread); err != nil {
		return err
	}
	each := (cpuTime(server) - worked).Microseconds() / int64(len(c.Devices)+holding)
	figure("A heartbeat from each in "+seconds(period)+": median", milliseconds(pulse.Times.Percentile(50)), "")
	figure("  p99", milliseconds(pulse.Times.Percentile(99)), "50 ms")
	figure("  the server's CPU for each", fmt.Sprint(each, " µs"), "")
	figure(fmt.Sprintf("%d then wait in a second one: the server's RSS for each", holding),
		fmt.Sprintf("%.1f KiB", (float64(after.RSS)-float64(before.RSS))/1024/float64(holding)), "")
	heard, reported, err := pulse.Push(func() error { return c.server.Publish(rig.NoDestroy()) })
	if err != nil {
		return err
	}
	figure("  a new policy, until all have heard", seconds(heard), "")
	figure("  and until all have fetched and reported it", seconds(reported), "")
	return nil
}

// upload sends the batches of devices with a backlog, of busy ones, and of those that send each turn as it ends.
func (c *company) upload(ctx context.Context) error {
	for _, batch := range []struct {
		size, perDevice int
		target          string
	}{{protocol.MaxBatch, 4, "20000/s"}, {100, 2, "20000/s"}, {10, 1, ""}} {
		uploads, err := simulator.PrepareUploads(ctx, c.server.URL, c.Fleet, batch.perDevice*len(c.Devices), batch.size)
		if err != nil {
			return err
		}
		took, err := uploads.Send()
		if err != nil {
			return err
		}
		figure(fmt.Sprintf("%d events of %d bytes archived, %d to an upload", uploads.Events, uploads.Bytes/uploads.Events,
			batch.size), fmt.Sprintf("%.0f/s", float64(uploads.Events)/took.Seconds()), batch.target)
	}
	return nil
}
