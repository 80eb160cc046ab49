package cline_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestCline(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Cline")
}
