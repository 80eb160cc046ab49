package linux_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/packaging/linux"
)

func TestLinux(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "linux")
}

// The packages themselves are specified in specs/packages.
var _ = DescribeTable("A version, for dpkg and rpm",
	func(semantic, ordered string) {
		Expect(linux.Options{Version: semantic}.Ordered()).To(Equal(ordered))
	},
	Entry("is unchanged for a release", "1.2.0", "1.2.0"),
	Entry("puts a pre-release first", "1.2.0-rc.1", "1.2.0~rc.1"),
	Entry("has no hyphen, which would start a package's revision", "1.2.0-rc-1", "1.2.0~rc.1"),
	Entry("does not take a build for a pre-release", "1.2.0+acme-2", "1.2.0+acme.2"),
)
