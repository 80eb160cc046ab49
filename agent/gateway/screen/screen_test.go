package screen_test

import (
	"encoding/json"
	"flag"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"halofy-agent/agent/gateway/screen"
	"halofy-agent/policy/detect"
	"halofy-agent/protocol/event"
)

func TestScreen(t *testing.T) {
	RegisterFailHandler(Fail)
	for name, value := range map[string]string{"seed": "1", "checks": "3000", "nofailfile": "true"} {
		NewWithT(t).Expect(flag.Set("rapid."+name, value)).To(Succeed())
	}
	RunSpecs(t, "screen")
}

var _ = It("passes a body only if it is JSON, and never with its secret, whatever it has seen before", func() {
	secret := "ghp_" + strings.Repeat("a1B2c3D4e5F6g7H8i9", 2)
	whole := `{"model":"m","input":[{"a":["x\\","\"]"]},[1,{}],true," ` + secret + ` "],"n":-1.5e3,"o":{"k":[]},"e":[]}`
	s, rules := screen.New([]byte("key")), screen.Rules{
		Detector: detect.New(), Treat: func(detect.Finding, event.Place) event.Action { return event.Redact },
	}
	rapid.Check(GinkgoT(), func(t *rapid.T) {
		body := whole
		for range rapid.IntRange(0, 3).Draw(t, "changes") {
			at := rapid.IntRange(0, len(body)-1).Draw(t, "at")
			with := rapid.SampledFrom(append(strings.Split(`{}[]",:\ 1`, ""), "")).Draw(t, "with")
			body = body[:at] + with + body[at+rapid.IntRange(0, 1).Draw(t, "over"):]
		}
		result, err := s.Pass(screen.Request{Body: body}, rules)
		expect := NewWithT(t).Expect
		expect(err == nil).To(Equal(json.Valid([]byte(body))), body)
		expect(result.Body).NotTo(ContainSubstring(" " + secret + " "))
		expect(json.Valid([]byte(result.Body))).To(Equal(err == nil))
	})
})
