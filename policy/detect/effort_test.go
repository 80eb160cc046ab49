package detect_test

import (
	"encoding/json"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("The effort spent on one body", func() {
	const placeholder = "[REDACTED:too-many-secrets]"
	line := "export GH=" + "ghp" + "_" + newMaker().matching(`[A-Za-z0-9]{36}`) + "\n"

	It("is enough for a thousand secrets in 2 MiB of logs", func() {
		log := strings.Repeat("12:00:07 INFO GET https://example.com/items/1 auth=ok key=item-1 status=200\n", 27)
		_, count := detector.Text(strings.Repeat(log+line, 1000))
		Expect(count).To(Equal(1000))
	})

	It("runs out on tens of thousands, and then nothing of the body is kept", func() {
		text := strings.Repeat(line, 40_000)
		redacted, _ := detector.Text(text)
		Expect(redacted).To(Equal(placeholder))

		raw, err := json.Marshal(strings.Split(text, "\n"))
		Expect(err).NotTo(HaveOccurred())
		raw, _ = detector.JSON(raw)
		Expect(raw).To(MatchJSON(`"` + placeholder + `"`))
	})
})
