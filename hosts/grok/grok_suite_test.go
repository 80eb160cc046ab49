package grok_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestGrok(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Grok")
}
