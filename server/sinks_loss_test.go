package server_test

import (
	"bytes"
	"net/http"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = onEachDatabase("An event that a collector refuses", func(w *world) {
	var siem *receiver
	BeforeEach(func() {
		siem = newReceiver()
		w.upload(w.signIn(ada), w.prompt("one"), w.prompt("awkward"), w.prompt("two"))
	})
	start := func() { w.do("sinks otlp siem " + siem.url + " --archive --content") }
	refusing := func(word string, status int) func([]byte) int {
		return func(body []byte) int {
			return map[bool]int{true: status, false: http.StatusOK}[bytes.Contains(body, []byte(word))]
		}
	}
	arrived := func() (texts []string) {
		for _, e := range siem.events() {
			if texts = append(texts, e.ID); e.Content != nil {
				texts[len(texts)-1] = e.Content.Text
			}
		}
		return texts
	}
	whole := HaveExactElements("words of one", "words of awkward", "words of two")

	DescribeTable("for good is passed over, counted and audited", func(status int) {
		siem.answer(refusing("awkward", status))
		start()
		Eventually(w.sink).Should(HaveField("Waiting", BeZero()))
		Expect(arrived()).To(HaveExactElements("words of one", "words of two"))
		Expect(w.sink()).To(And(HaveField("Lost", int64(1)), HaveField("LastLost", w.now()), HaveField("Problem", "")))
		Expect(w.do("sinks list")).To(ContainSubstring("1, last "))
		Expect(w.audited("sink.loss")).To(ConsistOf("server sink.loss 1 refused for good (awkward)"))
	}, Entry("with 400", http.StatusBadRequest), Entry("with 413", http.StatusRequestEntityTooLarge))

	DescribeTable("for any other cause is kept, with its content", func(word string, status int) {
		siem.answer(refusing(word, status))
		start()
		Eventually(w.sink).Should(And(HaveField("Failures", 1), HaveField("Lost", BeZero())))
		siem.answer(nil)
		w.pass(time.Minute)
		Eventually(arrived).Should(whole)
		Expect(w.audited("sink.loss")).To(BeEmpty())
	},
		Entry("such as a wrong credential", "", http.StatusUnauthorized),
		Entry("such as a wrong setting that gets 400 for everything", "", http.StatusBadRequest),
		Entry("such as a failure inside the collector", "awkward", http.StatusInternalServerError),
	)

	It("is kept if the collector fails only every other request", func() {
		requests := 0
		siem.answer(func([]byte) int {
			requests++
			return []int{http.StatusOK, http.StatusBadRequest}[requests%2]
		})
		start()
		Eventually(func() []string { w.pass(time.Second); return arrived() }).Should(whole)
		Expect(w.sink().Lost).To(BeZero())
	})

	It("is lost only once, though the rest of its batch fails", func() {
		awkward, later := refusing("awkward", http.StatusBadRequest), refusing("words of two", http.StatusBadGateway)
		siem.answer(func(body []byte) int {
			if status := awkward(body); status != http.StatusOK {
				return status
			}
			return later(body)
		})
		start()
		Eventually(w.sink).Should(And(HaveField("Failures", 1), HaveField("Lost", int64(1))))
		siem.answer(awkward)
		w.pass(time.Minute)
		Eventually(w.sink).Should(And(HaveField("Waiting", BeZero()), HaveField("Lost", int64(1))))
		Expect(arrived()).To(HaveExactElements("words of one", "words of two"))
	})

	It("after acknowledging it is counted too", func() {
		siem.reply = []byte{0x0a, 2, 0x08, 1} // partial_success { rejected_log_records: 1 }
		start()
		Eventually(w.sink).Should(And(HaveField("Waiting", BeZero()), HaveField("Lost", int64(1))))
		Expect(w.audited("sink.loss")).To(ConsistOf("server sink.loss 1 acknowledged and dropped"))
	})
})
