package openclaw_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestOpenClaw(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "OpenClaw")
}
