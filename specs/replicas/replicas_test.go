//go:build native && unix

// Package replicas_test runs two halofy-server programs on one PostgreSQL. They share nothing
// else but the two files that docs/server.md has an administrator copy.
package replicas_test

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
	"halofy-agent/server/prices"
	"halofy-agent/server/store"
	"halofy-agent/specs/fleet"
	"halofy-agent/specs/postgres"
	"halofy-agent/specs/rig"
	"halofy-agent/specs/simulator"
)

func TestReplicas(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(30 * time.Second)
	RunSpecs(t, "replicas")
}

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}

// together returns how many of some attempts, made at once, succeed.
func together(n int, attempt func(i int) bool) int {
	results := make([]bool, n)
	var all sync.WaitGroup
	for i := range n {
		all.Go(func() {
			defer GinkgoRecover()
			results[i] = attempt(i)
		})
	}
	all.Wait()
	return len(slices.DeleteFunc(results, func(ok bool) bool { return !ok }))
}

var _ = Describe("Two servers on one PostgreSQL", Ordered, ContinueOnFailure, func() {
	ctx := context.Background()
	var (
		cluster *postgres.Cluster
		config  store.Config
		company *fleet.Fleet
		sharing []*fleet.Device
		servers [2]*rig.Server
		clients [2]*simulator.Client
	)
	BeforeAll(func() {
		cluster = must(postgres.Start("fsync=off"))
		DeferCleanup(cluster.Stop)
		database := must(cluster.NewDatabase())
		for i := range servers {
			servers[i] = &rig.Server{
				Programs: rig.Programs(must(filepath.Abs("../../bin"))), Dir: GinkgoT().TempDir(),
				Args: []string{"--database", database},
			}
			Expect(os.Mkdir(servers[i].Data(), 0o700)).To(Succeed())
			DeferCleanup(servers[i].Stop)
		}
		config = store.Config{Dir: servers[0].Data(), Database: database}
		company = must(fleet.Seed(ctx, config, fleet.Size{Devices: 20, Conversations: 20, Days: 5}))
		Expect(company.Multiply(ctx, config, 10)).To(Succeed())
		sharing = slices.DeleteFunc(slices.Clone(company.Devices), func(d *fleet.Device) bool { return !d.Shares() })
		Expect(servers[0].Start()).To(Succeed())
		for _, name := range []string{"master.key", "admin.token"} {
			Expect(os.Link(filepath.Join(servers[0].Data(), name), filepath.Join(servers[1].Data(), name))).To(Succeed())
		}
		Expect(servers[1].Start()).To(Succeed())
		for i, s := range servers {
			clients[i] = simulator.NewClient(s.URL, 100)
		}
	})
	AfterEach(func() { Expect(string(must(cluster.Log()))).NotTo(ContainSubstring("deadlock")) })
	ctl := func(on int, line string) string { return must(servers[on].Ctl(strings.Fields(line)...)) }
	beat := func(on int, d *fleet.Device, h protocol.Heartbeat) (orders protocol.Orders, err error) {
		err = clients[on].Call(ctx, d.Key, protocol.HeartbeatPath, h, &orders)
		return orders, err
	}

	It("honour a signed request once between them, and after a restart too", func() {
		signed := must(clients[0].Sign(ctx, sharing[0].Key, protocol.HeartbeatPath, sharing[0].Heartbeat))
		body := must(io.ReadAll(signed.Body))
		honoured := func(i int) bool {
			again := must(http.NewRequest(signed.Method, servers[i%2].URL+protocol.HeartbeatPath, bytes.NewReader(body)))
			again.Header, again.Close = signed.Header.Clone(), true
			_, err := clients[i%2].Send(again)
			Expect(err).To(Or(Succeed(), MatchError(ContainSubstring(protocol.Replayed))))
			return err == nil
		}
		Expect(together(40, honoured)).To(Equal(1))
		servers[1].Stop()
		Expect(servers[1].Start()).To(Succeed())
		Expect(honoured(1)).To(BeFalse())
	})

	It("admit, of many turns at once through both, just those that there is room for", func() {
		for _, d := range sharing[:10] {
			ctl(0, "people move "+d.Person+" --team lab")
		}
		ctl(1, "budget set lab 7 --reserve 1")
		Expect(together(100, func(i int) bool {
			var answer protocol.Balances
			check := protocol.Check{Turn: strings.Repeat("t", 1+i)}
			Expect(clients[i%2].Call(ctx, sharing[i/10].AccountKey, protocol.CheckPath, check, &answer)).To(Succeed())
			return answer.Limits[0].Reserved.Micros < 7*prices.Dollar
		})).To(Equal(7))
	})

	It("push a policy to the other's waiting devices, far more than its connections to the database", func() {
		pulse := must(simulator.Beat(ctx, servers[1].URL, company.Devices, 0, len(company.Devices)))
		defer pulse.Stop()
		heard, _, err := pulse.Push(func() error { return servers[0].Publish(rig.NoDestroy()) })
		Expect(err).NotTo(HaveOccurred())
		Expect(heard).To(BeNumerically("<", protocol.MaxWait), "they were woken, and did not wait their time out")
		Expect(ctl(0, "policy status --json")).To(MatchRegexp(`"current": *200\b`))
	})

	type news = func(was protocol.Orders) OmegaMatcher
	DescribeTable("wake the other's waiting device", func(n int, change func(d *fleet.Device), news news) {
		d, answers := sharing[len(sharing)-n], make(chan any, 1)
		was, h := must(beat(1, d, d.Heartbeat)), d.Heartbeat
		h.Tag, h.Wait, h.Device.Hostname = was.Tag, 60, "waiting-"+was.Tag
		go func() {
			if orders, err := beat(1, d, h); err != nil {
				answers <- err
			} else {
				answers <- orders
			}
		}()
		Eventually(ctl).WithArguments(0, "devices list --json --person "+d.Person).Should(ContainSubstring(was.Tag))
		change(d)
		Eventually(answers).Should(Receive(news(was)))
	},
		Entry("for new content", 1, func(*fleet.Device) {
			must(servers[0].PublishContent("instructions", "acme", map[string]string{"rules.md": "Be brief.\n"}))
		}, func(was protocol.Orders) OmegaMatcher {
			return HaveField("Keys", ConsistOf(HaveField("Content", Not(BeElementOf("", was.Keys[0].Content)))))
		}),
		Entry("for a revocation", 2, func(d *fleet.Device) { ctl(0, "keys revoke "+d.Person) },
			func(protocol.Orders) OmegaMatcher { return HaveField("Keys", ConsistOf(HaveField("Revoked", true))) }),
	)

	It("refuse at once a key that the other has revoked", func() {
		d := sharing[20]
		upload := func() error { return clients[1].Call(ctx, d.AccountKey, protocol.EventsPath, protocol.Batch{}, nil) }
		Expect(upload()).To(Succeed())
		ctl(0, "keys revoke "+d.Person)
		Expect(upload()).To(MatchError(ContainSubstring(protocol.RevokedKey)))
	})

	It("share a browser's session, find the same content, and end the session together", func() {
		d := sharing[30]
		visitor := must(fleet.SignIn(ctx, config, servers[0].URL, d.Person, admin.Right{Role: admin.Owner, Content: true}))
		visitor.Server = servers[1].URL // cookies do not tell ports apart
		Expect(visitor.Open("/conversations?words=checkout")).To(ContainSubstring("test fails about one run in ten"))
		ctl(0, "people offboard "+d.Person)
		Expect(visitor.Open("/me")).Error().To(MatchError(ContainSubstring("/signin")))
	})
})
