//go:build linux && !native

package faults_test

import (
	"regexp"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("A clock that jumps", func() {
	var w *world
	BeforeEach(func() { w = newWorld().open(nil) })

	// confide plays a turn that must never be shared, with a transcript that is dated by the wrong clock.
	confide := func(ahead time.Duration) {
		GinkgoHelper()
		s, draft := w.Session(), w.Session()
		draft.ID, draft.Home = s.ID, tempDir()
		Expect(s.Prompt("private")).To(BeZero())
		gateHolds(s)
		Expect(draft.Say("private")).To(Succeed())
		write(s.Transcript(), regexp.MustCompile(`\d{4}-[^"]+Z`).
			ReplaceAllString(read(draft.Transcript()), time.Now().Add(ahead).UTC().Format(time.RFC3339Nano)))
		Expect(s.Stop("private")).To(BeZero())
	}

	It("ahead ends no pause, not even across a restart or an outage of the service", func() {
		w.agent("pause", "--for", "1h")
		setClock(2*time.Hour, "halofy-agent")
		confide(2 * time.Hour)

		w.Kill()
		Expect(w.Start()).To(Succeed())
		confide(2 * time.Hour)

		w.Kill()
		w.agent("pause", "--for", "1h")
		setClock(4*time.Hour, "halofy-agent")
		Expect(w.Start()).To(Succeed())
		w.agent("sync")
		confide(4 * time.Hour)

		w.finds("clock.wrong", "Turn on automatic time")
		setClock(0, "halofy-agent")
		w.agent("resume")
		Expect(w.Session().Prompt("after")).To(BeZero())
		w.owed = []string{"prompt after"}
		w.follow("consent.ahead")
		w.work()
		w.recovers()
	})

	It("back neither lets a pause's words out nor makes it last", func() {
		w.agent("pause")
		setClock(-time.Hour, "halofy-agent")
		confide(-time.Hour)
		w.agent("pause", "--for", "1ms")
		setClock(-2*time.Hour, "halofy-agent")
		Eventually(w.agent).WithArguments("status").ShouldNot(ContainSubstring("paused"))
		Expect(w.Session().Prompt("after")).To(BeZero())
		w.owed = []string{"prompt after"}
		w.agent("sync") // a wrong clock fails no request
		setClock(0, "halofy-agent")
		w.recovers()
	})

	It("ahead by a month expires nothing that waits for the server", func() {
		w.server.Stop()
		w.work()
		setClock(30*24*time.Hour, "halofy-agent")
		Expect(w.Agent("sync").Exit).To(Equal(1))
		Expect(w.server.Start()).To(Succeed())
		w.finds("clock.wrong", "Turn on automatic time")
		setClock(0, "halofy-agent")
		w.recovers()
	})
})
