package site_test

import (
	"net/http"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/server/site"
)

func TestSite(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "site")
}

var _ = DescribeTable("A caller's address", func(proxied bool, peer string, forwarded []string, want string) {
	r := &http.Request{RemoteAddr: peer, Header: http.Header{"X-Forwarded-For": forwarded}}
	Expect((&site.Site{BehindProxy: proxied}).Address(r)).To(Equal(want))
},
	Entry("is the peer's, whatever the caller says", false, "192.0.2.1:5000", []string{"192.0.2.9"}, "192.0.2.1"),
	Entry("is the network's for IPv6", false, "[2001:db8::7]:5000", nil, "2001:db8::/64"),
	Entry("is the same when IPv4 arrives as IPv6", false, "[::ffff:192.0.2.1]:5000", nil, "192.0.2.1"),
	Entry("is the last that a proxy adds", true, "127.0.0.1:5000", []string{"192.0.2.8, 192.0.2.9", "192.0.2.1"},
		"192.0.2.1"),
	Entry("drops a port that a proxy adds", true, "127.0.0.1:5000", []string{"192.0.2.1:443"}, "192.0.2.1"),
)
