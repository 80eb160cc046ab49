//go:build linux && !native

package faults_test

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/agent/queue"
	"halofy-agent/agent/uplink"
	"halofy-agent/protocol"
	"halofy-agent/server/admin"
	"halofy-agent/server/store"
	"halofy-agent/specs/fleet"
)

var fleetSize = flag.Int("devices", 60_000, "with -long, how many devices reconnect; at least 2000")

// voices is how many requests the crowd has under way, besides long polls: four times what a route has
// room for. With more, this one process would give up on requests before it had even sent them.
const voices = 4096

// crowd plays devices with the agent's own client and backoff. All are due at the same instant, which is
// worse than any outage leaves them. Several share a connection, since a process has few descriptors.
type crowd struct {
	speaking chan struct{}

	sent, turnedAway, untold, failed atomic.Int64
	unheard, unsent                  atomic.Int64 // devices
}

// persist repeats a request until it succeeds, as the service does.
func (c *crowd) persist(ctx context.Context, request func() error) {
	for backoff := new(uplink.Backoff); ctx.Err() == nil; {
		c.speaking <- struct{}{}
		c.sent.Add(1)
		err := request()
		<-c.speaking
		switch {
		case err == nil:
			return
		case !uplink.Is(err, admin.Busy):
			c.failed.Add(1)
		case uplink.RetryAfter(err) == 0:
			c.untold.Add(1)
		default:
			c.turnedAway.Add(1)
		}
		uplink.Sleep(ctx, backoff.Next(err))
	}
}

// beat reports, and then waits in a long poll.
func (c *crowd) beat(ctx context.Context, client *uplink.Client, d *fleet.Device) {
	beat := d.Heartbeat
	c.persist(ctx, func() error {
		orders, err := client.Heartbeat(ctx, d.Key, beat)
		beat.Tag = orders.Tag
		return err
	})
	c.unheard.Add(-1)
	beat.Wait = int(protocol.MaxWait.Seconds())
	_, _ = client.Heartbeat(ctx, d.Key, beat) // it is there for the memory that it takes
}

func (c *crowd) upload(ctx context.Context, client *uplink.Client, d *fleet.Device, batch queue.Batch) {
	c.persist(ctx, func() error {
		_, err := client.Upload(ctx, d.AccountKey, batch)
		return err
	})
	c.unsent.Add(-1)
}

func peakMemory(pid int) (mebibytes int) {
	peak := regexp.MustCompile(`VmHWM:\s*(\d+)`).FindStringSubmatch(read(fmt.Sprint("/proc/", pid, "/status")))
	return must(strconv.Atoi(peak[1])) >> 10
}

var _ = Describe("A whole fleet that reconnects at once", func() {
	It("is told to come back in turns, within bounded memory, until all is archived once", func(ctx context.Context) {
		const backlog = 2 // events of each device
		seeds, copies, perConnection, patience := 50, 32, 50, 2*time.Minute
		if *long {
			seeds, copies, perConnection, patience = *fleetSize/100, 100, 12, 30*time.Minute
		}
		w := newWorld()
		server := w.server
		config := store.Config{Dir: server.Data()}
		Expect(os.MkdirAll(config.Dir, 0o700)).To(Succeed())
		company := must(fleet.Seed(ctx, config, fleet.Size{Devices: seeds, Conversations: 8, Days: 1}))
		Expect(company.Multiply(ctx, config, copies)).To(Succeed())
		cert, key := certify()
		server.Args = []string{"--tls-cert", cert, "--tls-key", key}
		Expect(server.Start()).To(Succeed())

		db := w.database()
		archived := func() (n int) {
			Expect(db.QueryRow(`SELECT count(*) FROM events`).Scan(&n)).To(Succeed())
			return n
		}
		var (
			c       = crowd{speaking: make(chan struct{}, voices)}
			running sync.WaitGroup
			client  *uplink.Client
			owed    = archived()
			signal  = make(chan struct{})
		)
		ctx, stop := context.WithCancel(ctx)
		defer running.Wait()
		defer stop()
		for n, d := range company.Devices {
			if n%perConnection == 0 {
				client = must(uplink.New(uplink.Options{Server: server.URL, CAFile: cert}))
				must(client.Info(ctx)) // or each of its devices would open a connection
				DeferCleanup(client.HangUp)
			}
			client, batch := client, queue.Batch{}
			c.unheard.Add(1)
			running.Go(func() { <-signal; c.beat(ctx, client, d) })
			if !d.Shares() {
				continue
			}
			for _, e := range company.Conversation(d, fmt.Sprint("backlog-", n), time.Now())[:backlog] {
				batch.IDs, batch.Events = append(batch.IDs, e.ID), append(batch.Events, must(json.Marshal(e)))
			}
			owed += backlog
			c.unsent.Add(1)
			running.Go(func() { <-signal; c.upload(ctx, client, d, batch) })
		}

		By("stalling the database until the server is full, so that a quick machine cannot simply keep up")
		_, stalled := db.Exec(`BEGIN IMMEDIATE`)
		start := time.Now()
		close(signal)
		Expect(stalled).To(Succeed())
		Eventually(c.turnedAway.Load).ShouldNot(BeZero())
		must(db.Exec(`ROLLBACK`))

		Eventually(func() int64 {
			GinkgoWriter.Println(c.unheard.Load(), "devices are yet to report, and", c.unsent.Load(), "to upload")
			return c.unheard.Load() + c.unsent.Load()
		}, patience, patience/400).Should(BeZero())
		devices, peak := len(company.Devices), peakMemory(server.Process.Pid)
		AddReportEntry("recovery", fmt.Sprintf("%d devices in %v: %d requests, %d turned away, %d failed; %d MiB at most",
			devices, time.Since(start).Round(time.Second), c.sent.Load(), c.turnedAway.Load(), c.failed.Load(), peak))
		Expect(archived()).To(Equal(owed))
		Expect(c.untold.Load()).To(BeZero(), "every refusal says when to come back")
		if clockCanBeSet() { // the race detector takes several times as much
			Expect(peak).To(BeNumerically("<", 400+devices*64>>10), "MiB: a fixed part, and 64 KiB for each device")
		}
	})
})
