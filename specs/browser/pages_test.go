//go:build native

package browser_test

import (
	"context"
	"log/slog"
	"net/http/httptest"
	"strings"
	"time"

	"github.com/chromedp/chromedp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/server"
	"halofy-agent/server/admin"
	"halofy-agent/server/store"
	"halofy-agent/specs/fleet"
)

// unnamed lists the controls and charts that a screen reader would have no words for.
const unnamed = `[...document.querySelectorAll("a, button, input:not([type=hidden]), select, svg[role=img]")]
	.filter(it => !(it.ariaLabel || it.labels?.length || it.matches("a, button") && it.textContent.trim()))
	.map(it => it.outerHTML)`

// cutOff is whether a table has to be scrolled sideways.
const cutOff = `[...document.querySelectorAll(".scroll")].some(it => it.scrollWidth > it.clientWidth)`

// faint lists the texts whose contrast with what is behind them is under WCAG's 4.5.
const faint = `(() => {
	const parts = colour => colour.match(/[\d.]+/g).map(Number)
	const light = colour => parts(colour).slice(0, 3)
		.map(c => (c /= 255) <= .04045 ? c / 12.92 : ((c + .055) / 1.055) ** 2.4)
		.reduce((sum, c, i) => sum + c * [.2126, .7152, .0722][i], .05)
	const behind = it => (colour => parts(colour)[3] === 0 ? behind(it.parentElement) : colour)(
		getComputedStyle(it).backgroundColor)
	return [...document.body.querySelectorAll(":not(svg *, option)")]
		.filter(it => [...it.childNodes].some(node => node.nodeType == Node.TEXT_NODE && node.data.trim()))
		.filter(it => (ratio => Math.max(ratio, 1 / ratio) < 4.5)(light(getComputedStyle(it).color) / light(behind(it))))
		.map(it => it.outerHTML)
})()`

var _ = Describe("Every page, with a fleet", func() {
	const owner, passphrase = "ana.novak@example.com", "a long enough passphrase"

	It("fits a desk and a phone, is legible in light and dark, names its controls and asks no other site", func() {
		began := time.Now()
		config := store.Config{Dir: GinkgoT().TempDir(), Now: func() time.Time {
			return time.Date(2027, 1, 21, 15, 20, 0, 0, time.UTC).Add(time.Since(began) / 100)
		}}
		size := fleet.Size{Devices: 40, Conversations: 100, Days: 25}
		if *pictures {
			size = fleet.Size{Devices: 240, Conversations: 1800, Days: 25}
		}
		ctx := context.Background()
		must(fleet.Seed(ctx, config, size))
		db := must(store.Open(ctx, config))
		must(db.Assign(ctx, fleet.Administrator,
			admin.Assignment{Email: owner, Right: admin.Right{Role: admin.Owner, Content: true}}))
		invitation := must(db.Invite(ctx, fleet.Administrator, owner)).Invitation
		must(db.Export(ctx, fleet.Administrator, admin.Filter{Person: owner}, store.Paging{Limit: 20}))
		Expect(db.Close()).To(Succeed())

		web := httptest.NewUnstartedServer(nil)
		site := "http://" + web.Listener.Addr().String()
		s := must(server.New(ctx, server.Config{
			Config: config, URL: site, Organization: "Acme", Log: slog.New(slog.NewTextHandler(GinkgoWriter, nil)),
		}))
		web.Config.Handler = s
		web.Start()
		DeferCleanup(s.Close)
		DeferCleanup(web.Close)

		t := newTab()
		t.open(site + "/invite/" + invitation)
		t.fill("password", passphrase)
		t.fill("confirm", passphrase)
		t.choose("password")
		t.open(site)
		t.picture("signin")
		t.fill("email", owner)
		t.fill("password", passphrase)
		t.choose("Sign in")

		// A page is an address, or else the first link on the page before that a selector finds.
		for _, page := range [][2]string{
			{"overview", "/overview"},
			{"devices", "/devices"},
			{"failing", "/devices?health=failed"},
			{"device", "td .name"},
			{"revoke", ".title .danger"},
			{"people", "/people"},
			{"person", "/people/" + owner},
			{"role", "[href*=role]"},
			{"conversations", "/conversations"},
			{"search", "/conversations?words=terraform+destroy"},
			{"conversation", ".hits .name"},
			{"usage", "/usage"},
			{"budgets", "/budgets"},
			{"set-budget", ".title .primary"},
			{"subscriptions", "/subscriptions"},
			{"decisions", "/decisions"},
			{"grants", "/grants"},
			{"approve", ".rows .primary"},
			{"policy", "/policy"},
			{"revision", "td .name"},
			{"roll-back", ".title .danger"},
			{"content", "/content"},
			{"item", "td .name"},
			{"audit", "/audit"},
			{"mine", "/me"},
			{"views", "/me/views"},
			{"default-policy", "/policy/0"},
		} {
			name, address := page[0], site+page[1]
			if !strings.HasPrefix(page[1], "/") {
				address = run(t, chromedp.Evaluate[string](`document.querySelector("main `+page[1]+`").href`))
			}
			t.open(address)
			Expect(run(t, chromedp.Evaluate[[]string](unnamed))).To(BeEmpty(), name)
			for _, screen := range []struct {
				width  int64
				scheme string
			}{{phone, "dark"}, {desk, "light"}} {
				t.become(screen.width, screen.scheme)
				t.picture(name + "-" + screen.scheme)
				Expect(run(t, chromedp.Evaluate[[]string](faint))).To(BeEmpty(), name+" in "+screen.scheme)
				Expect(run(t, chromedp.Evaluate[int64](`document.documentElement.scrollWidth`))).To(Equal(screen.width), name)
			}
			Expect(run(t, chromedp.Evaluate[bool](cutOff))).To(BeFalse(), "a table of %s is wider than a desk", name)
		}
		t.become(desk, "dark")
		t.open(site)
		t.picture("overview-desk-dark")
		requests, breaches := t.heard()
		Expect(requests).To(HaveEach(HavePrefix(site + "/")))
		Expect(breaches).To(BeEmpty())
	})
})
