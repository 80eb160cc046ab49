package httpsig_test

import (
	"crypto/ed25519"
	"encoding/base64"
	"net/http"
	"net/http/httptest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/protocol"
)

var _ = Describe("the RFCs' examples", func() {
	It("verifies the Ed25519 signature of RFC 9421, appendix B.2.6", func() {
		r := httptest.NewRequest(http.MethodPost, "https://example.com/foo?param=Value&Pet=dog", nil)
		r.Header.Set("Date", "Tue, 20 Apr 2021 02:07:55 GMT")
		r.Header.Set("Content-Type", "application/json")
		r.Header.Set("Content-Length", "18")
		text, err := baseOf(r, `("date" "@method" "@path" "@authority" "content-type" "content-length")`+
			`;created=1618884473;keyid="test-key-ed25519"`)
		Expect(err).NotTo(HaveOccurred())

		public, err := protocol.Key("JrQLj5P_89iXES9-vFgrIy29clF9CC_oPPsw3c5D0bs").Public()
		Expect(err).NotTo(HaveOccurred())
		signature, err := base64.StdEncoding.DecodeString(
			"wqcAqbmYJ2ji2glfAMaRy4gruYYnx2nEFN2HN6jrnDnQCK1u02Gb04v9EDgwUPiu4A0w6vuQv5lIp5WPpBKRCw==")
		Expect(err).NotTo(HaveOccurred())
		Expect(ed25519.Verify(public, text, signature)).To(BeTrue())
	})

	It("writes and reads the digests of RFC 9530", func() {
		r := signed()
		Expect(r.Header.Get("Content-Digest")).To(Equal("sha-256=:X48E9qOokqqrvdts8nOJRJN3OWDUoyWxBf7kbu9DBPE=:"))
		r.Header.Set("Content-Digest",
			"sha-512=:WZDPaVn/7XgHaAy8pmojAkGWoRx2UFChF41A2svX+TaPm+AbwAgBWnrIiYllu7BNNyealdVLvRwEmTHWXvJwew==:")
		Expect(verify(resign(r, "("+covered+")"+params), now)).To(Succeed())
	})

	DescribeTable("derives components as RFC 9421, section 2, has them", func(component, value string) {
		r := httptest.NewRequest(http.MethodGet, "https://Example.com:443/a%2Fb?q=x+y%0A&e=", nil)
		r.Header["List"] = []string{" one, two ", "three"}
		r.Header.Set("Dict", "a=1,   b=(x   y);p, c")
		text, err := baseOf(r, "("+component+")")
		Expect(err).NotTo(HaveOccurred())
		Expect(string(text)).To(HavePrefix(component + ": " + value + "\n"))
	},
		Entry(nil, `"@authority"`, "example.com"),
		Entry(nil, `"@scheme"`, "https"),
		Entry(nil, `"@path"`, "/a%2Fb"),
		Entry(nil, `"@request-target"`, "/a%2Fb?q=x+y%0A&e="),
		Entry(nil, `"@target-uri"`, "https://example.com/a%2Fb?q=x+y%0A&e="),
		Entry(nil, `"@query-param";name="q"`, "x%20y%0A"),
		Entry(nil, `"@query-param";name="e"`, ""),
		Entry(nil, `"list"`, "one, two, three"),
		Entry(nil, `"list";bs`, ":b25lLCB0d28=:, :dGhyZWU=:"),
		Entry(nil, `"dict";sf`, "a=1, b=(x y);p, c"),
		Entry(nil, `"dict";key="b"`, "(x y);p"),
		Entry(nil, `"dict";key="c"`, "?1"),
	)
})
