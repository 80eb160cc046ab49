package muse_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestMuse(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Muse")
}
