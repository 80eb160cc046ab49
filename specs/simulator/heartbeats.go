package simulator

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"halofy-agent/protocol"
	"halofy-agent/specs/fleet"
)

// Spare is how many connections are for the heartbeats that do not wait.
const Spare = 200

// Pulse is a fleet's heartbeats, of which some are held open.
type Pulse struct {
	// Times has how long each device's heartbeat took.
	Times Times

	quick, held *Client
	polls       *errgroup.Group
	stop        context.CancelFunc
	heard       sync.WaitGroup
}

// Beat has every device send one heartbeat that does not wait, evenly over a period. As many
// as holding then send another, and keep it open as an agent does until there is a new policy.
func Beat(ctx context.Context, url string, devices []*fleet.Device, period time.Duration, holding int) (*Pulse, error) {
	p := &Pulse{Times: make(Times, len(devices)), quick: NewClient(url, Spare), held: NewClient(url, holding)}
	ctx, p.stop = context.WithCancel(ctx)
	p.polls, ctx = errgroup.WithContext(ctx)
	var beats errgroup.Group
	start := time.Now()
	for i, d := range devices {
		due := start.Add(period * time.Duration(i) / time.Duration(len(devices)))
		time.Sleep(time.Until(due))
		beats.Go(func() error {
			beat := report(d, i)
			orders, err := p.quick.beat(ctx, d, beat)
			p.Times[i] = time.Since(due)
			if err == nil && i*holding%len(devices) < holding {
				p.hold(ctx, d, beat, orders)
			}
			return err
		})
	}
	return p, beats.Wait()
}

// report returns a device's heartbeat. One in four is at work, and so has news.
func report(d *fleet.Device, n int) protocol.Heartbeat {
	beat := d.Heartbeat
	if n%4 == 0 && d.Shares() {
		beat.Accounts = slices.Clone(beat.Accounts)
		beat.Accounts[0].Hosts = slices.Clone(beat.Accounts[0].Hosts)
		beat.Accounts[0].Hosts[0].LastHook = time.Now()
	}
	return beat
}

func (c *Client) beat(ctx context.Context, d *fleet.Device, beat protocol.Heartbeat,
) (orders protocol.Orders, err error) {
	err = c.Call(ctx, d.Key, protocol.HeartbeatPath, beat, &orders)
	if err == nil && d.Person != "" && (len(orders.Keys) != 1 || orders.Keys[0].Person.Email != d.Person) {
		err = fmt.Errorf("the device of %s was told of the keys %+v", d.Person, orders.Keys)
	}
	return orders, err
}

func (p *Pulse) hold(ctx context.Context, d *fleet.Device, beat protocol.Heartbeat, orders protocol.Orders) {
	p.heard.Add(1)
	p.polls.Go(func() (err error) {
		for known := orders.Policy; err == nil && orders.Policy == known; {
			beat.Tag, beat.Wait = orders.Tag, int(protocol.MaxWait.Seconds())
			orders, err = p.held.beat(ctx, d, beat)
		}
		if p.heard.Done(); err == nil {
			err = p.held.Call(ctx, d.Key, protocol.PolicyPath, nil, nil)
		}
		if err == nil {
			beat.Policy, beat.Tag, beat.Wait = orders.Policy, orders.Tag, 0
			_, err = p.held.beat(ctx, d, beat)
		}
		return err
	})
}

// Push publishes a policy. It returns how long it was until every waiting device had
// heard of it, and until every one had fetched it and reported it as in force.
func (p *Pulse) Push(publish func() error) (heard, reported time.Duration, err error) {
	start := time.Now()
	if err := publish(); err != nil {
		return 0, 0, err
	}
	p.heard.Wait()
	heard = time.Since(start)
	err = p.polls.Wait()
	return heard, time.Since(start), err
}

// Stop drops every connection.
func (p *Pulse) Stop() {
	p.stop()
	_ = p.polls.Wait() // those that were cut off say so
	p.quick.Close()
	p.held.Close()
}
