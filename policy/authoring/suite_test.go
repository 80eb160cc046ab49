package authoring_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/policy/bundle"
)

func TestAuthoring(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "authoring")
}

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}

// tool is a folder of one file in the tool gate. Its text starts on line 2.
func tool(text string) bundle.Source {
	return bundle.Source{"rules.rego": []byte("package halofy.tool\n" + text + "\n")}
}

func base(src bundle.Source) bundle.Release { return bundle.Release{Base: bundle.Layer{Source: src}} }
