package vscode_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestVSCode(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "VSCode")
}
