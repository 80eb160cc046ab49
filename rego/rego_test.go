package rego_test

import (
	"context"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/open-policy-agent/opa/v1/tester"
)

func TestRego(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Rego")
}

var _ = DescribeTable("Rego tests pass in stock OPA",
	func(ctx context.Context, folder string) {
		results, err := tester.Run(ctx, folder)
		Expect(err).NotTo(HaveOccurred())
		Expect(results).NotTo(BeEmpty())
		for _, result := range results {
			Expect(result.Pass()).To(BeTrue(), "%v: %v %v", result.Location, result, result.Error)
		}
	},
	Entry("for the default policy", "halofy"),
	Entry("for the examples", "examples"),
)
