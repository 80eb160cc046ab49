package pi_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestPi(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Pi")
}
