//go:build linux && !native

package faults_test

import (
	"os"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("Delivered content", func() {
	var w *world
	BeforeEach(func() {
		w = newWorld()
		write(w.Home(".claude", "CLAUDE.md"), "My own text.\n")
		write(w.Home(".claude", "settings.json"), `{"theme": "dark"}`)
		w.open(nil).deliver()
	})
	ledger := func() string { return w.file("companion/ledger/ledger.json") }

	DescribeTable("goes at logout although the ledger is", func(h harm) {
		h.to(ledger())
		w.agent("logout")
		Expect(w.inHome()).To(And(ContainSubstring("My own text."), ContainSubstring("halofy-hook"),
			Not(MatchRegexp(`Company|"mcp"|Read\(|skills/`))))
	}, harms(missing))

	DescribeTable("goes at uninstall, with the hooks and with the service down, although the ledger is", func(h harm) {
		w.Kill()
		h.to(ledger())
		w.agent("uninstall", "all")
		Expect(w.inHome()).To(And(ContainSubstring("My own text."), ContainSubstring(`{"theme": "dark"}`),
			Not(MatchRegexp(`(?i)company|halofy`))))
	}, harms(flipped))

	DescribeTable("is put right when a skill's manifest is", func(h harm) {
		manifest := w.Home(".claude", "skills", "release", ".halofy")
		whole := read(manifest)
		h.to(manifest)
		switch w.Agent("sync"); h {
		case missing:
		case unreadable:
			w.finds("content.attention", "remove the link, then run: halofy-agent sync")
			Expect(os.Remove(manifest)).To(Succeed())
			w.agent("sync")
		default:
			w.follow("content.attention")
		}
		Expect(read(manifest)).To(Equal(whole))
		w.work()
		w.recovers()
	}, harms(zeroed))
})
