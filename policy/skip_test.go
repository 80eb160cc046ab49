package policy_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = It("evaluates none of the default rules for an everyday command", func() {
	e := engine(nil)
	allocations := func(script string) float64 {
		return testing.AllocsPerRun(10, func() { decide(e, running(script)) })
	}
	// The two are alike but for the rule that has to look at the second.
	Expect(allocations("ls -p hello")).To(BeNumerically("<", allocations("pi -p hello")/3))
})
