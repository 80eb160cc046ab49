package corpus_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/policy/detect"
	"halofy-agent/specs/corpus"
)

func TestCorpus(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Corpus")
}

var _ = It("finds what the detector is built to find, and leaves look-alikes alone", func() {
	for _, score := range corpus.Measure(detect.New(), 7, 200) {
		switch {
		case score.Hard:
		case score.Class != "":
			Expect(score.Found).To(BeNumerically(">=", 194), "%s: %q", score.Name, score.Wrong)
		case score.Name == "Random numbers of 16 digits": // some are cards, for all that anyone could tell
			Expect(score.Found).To(BeNumerically("<=", 10))
		default:
			Expect(score.Wrong).To(BeEmpty(), score.Name)
		}
	}
})
