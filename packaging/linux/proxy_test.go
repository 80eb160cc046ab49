//go:build unix

package linux_test

import (
	"os/exec"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = DescribeTable("A login's exceptions to its proxy",
	func(env, lists string) {
		const source = ". agent/root/etc/profile.d/zz-halofy-proxy.sh; "
		cmd := exec.Command("/bin/sh", "-uc", source+source+`/bin/sh -c 'printf "%s|%s" "$NO_PROXY" "$no_proxy"'`)
		cmd.Env = strings.Split(env, ";")
		Expect(cmd.Output()).To(BeEquivalentTo(lists))
	},
	Entry("stay as they are with no proxy", "no_proxy=a", "|a"),
	Entry("get the gateway's address", "https_proxy=p", "127.0.0.1|127.0.0.1"),
	Entry("are not hidden by a list in the other case", "HTTP_PROXY=p;no_proxy=a,b", "a,b,127.0.0.1|a,b,127.0.0.1"),
	Entry("each keep their own", "ALL_PROXY=p;NO_PROXY=127.0.0.10;no_proxy=b, 127.0.0.1",
		"127.0.0.10,127.0.0.1|b, 127.0.0.1"),
	Entry("go on covering everything", "HTTPS_PROXY=p;NO_PROXY=*", "*|*"),
)
