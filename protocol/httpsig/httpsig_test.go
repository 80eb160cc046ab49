package httpsig_test

import (
	"bytes"
	"crypto/ed25519"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/dunglas/httpsfv"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	"halofy-agent/protocol"
	"halofy-agent/protocol/httpsig"
)

func TestHTTPSig(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "httpsig")
}

const covered = `"@method" "@path" "@query" "content-digest"`

var (
	key  = ed25519.NewKeyFromSeed(bytes.Repeat([]byte{1}, ed25519.SeedSize))
	now  = time.Unix(1_800_000_000, 0)
	body = []byte(`{"hello": "world"}`)
	// params are the required parameters, in an order that Sign does not use.
	params = fmt.Sprintf(`;keyid=%q;nonce="n";created=%d`, protocol.KeyOf(key), now.Unix())
)

func signed() *http.Request {
	r := httptest.NewRequest(http.MethodPost, "https://halofy.example.com/v1/events?a=1", nil)
	Expect(httpsig.Sign(r, body, key, now)).To(Succeed())
	return r
}

func baseOf(r *http.Request, input string) ([]byte, error) {
	list, err := httpsfv.UnmarshalList([]string{input})
	Expect(err).NotTo(HaveOccurred())
	return httpsig.SignatureBase(r, list[0].(httpsfv.InnerList))
}

// resign signs r as another implementation might.
func resign(r *http.Request, input string) *http.Request {
	text, _ := baseOf(r, input) // some specs cover what cannot be signed
	r.Header.Set("Signature-Input", "other="+input)
	r.Header.Set("Signature", "other=:"+base64.StdEncoding.EncodeToString(ed25519.Sign(key, text))+":")
	return r
}

func verify(r *http.Request, at time.Time) error {
	_, err := httpsig.Verify(r, body, at)
	return err
}

func beProblem(code, words string) types.GomegaMatcher {
	return And(BeAssignableToTypeOf(&protocol.Problem{}), HaveField("Code", code), MatchError(ContainSubstring(words)))
}

var _ = Describe("a signed request", func() {
	It("proves its key, with a nonce of its own", func() {
		first, err := httpsig.Verify(signed(), body, now)
		Expect(err).NotTo(HaveOccurred())
		Expect(first.Key).To(Equal(protocol.KeyOf(key)))
		Expect(first.Expires).To(Equal(now.Add(httpsig.Window)))
		Expect(httpsig.Verify(signed(), body, now)).To(HaveField("Nonce", Not(Equal(first.Nonce))))
	})

	It("passes a proxy that ends TLS, rewrites Host and adds a signature", func() {
		r := signed()
		r.Host, r.TLS, r.URL.Scheme, r.URL.Host = "127.0.0.1:8787", nil, "", ""
		r.Header["Signature-Input"] = []string{`proxy=("@authority");keyid="p"`, r.Header.Get("Signature-Input")}
		r.Header.Add("Signature", "proxy=:AAAA:")
		Expect(verify(r, now)).To(Succeed())
	})

	It("is refused with another body", func() {
		Expect(httpsig.Verify(signed(), nil, now)).Error().To(beProblem(protocol.BadSignature, "body does not match"))
	})

	DescribeTable("is refused after a change", func(change func(*http.Request)) {
		r := signed()
		change(r)
		Expect(verify(r, now)).To(beProblem(protocol.BadSignature, "does not match the request"))
		Expect(verify(r, now.Add(time.Hour))).To(HaveField("Code", protocol.BadSignature))
	},
		Entry("of method", func(r *http.Request) { r.Method = http.MethodPut }),
		Entry("of path", func(r *http.Request) { r.URL.Path = "/v1/logout" }),
		Entry("of query", func(r *http.Request) { r.URL.RawQuery = "a=2" }),
		Entry("of digest", func(r *http.Request) { r.Header.Set("Content-Digest", "sha-256=:AAAA:") }),
		Entry("of time", func(r *http.Request) {
			r.Header.Set("Signature-Input", strings.Replace(r.Header.Get("Signature-Input"), "=1800", "=1900", 1))
		}),
	)

	DescribeTable("is refused with a bad header", func(header, value, words string) {
		r := signed()
		r.Header.Set(header, value)
		Expect(verify(r, now)).To(beProblem(protocol.BadSignature, words))
	},
		Entry(nil, "Signature", "", "missing"),
		Entry(nil, "Signature", "halofy=1", "does not match"),
		Entry(nil, "Signature-Input", "halofy=(", "malformed"),
		Entry(nil, "Signature-Input", "halofy=1", "does not cover"),
		Entry(nil, "Signature-Input", "a,b,c,d,e", "over 4 signatures"),
		Entry("a long one", "Signature-Input", strings.Repeat("a", 5000), "over 2048 bytes"),
	)

	It("is good only within the window, and never after its nonce may be forgotten", func() {
		Expect(verify(signed(), now.Add(-httpsig.Window))).To(Succeed())
		Expect(verify(signed(), now.Add(httpsig.Window-time.Second))).To(Succeed())
		Expect(verify(signed(), now.Add(httpsig.Window))).To(beProblem(protocol.StaleSignature, "clock"))
		Expect(verify(signed(), now.Add(-httpsig.Window-time.Second))).To(beProblem(protocol.StaleSignature, "clock"))
	})

	It("cannot be made without a key", func() {
		Expect(httpsig.Sign(signed(), body, nil, now)).To(MatchError(ContainSubstring("key of 0 bytes")))
	})
})

var _ = Describe("another signer", func() {
	It("may cover more, in any order", func() {
		input := `("content-digest" "host" "@query" "@authority" "@path" "@method")` + params + `;tag="x"`
		Expect(verify(resign(signed(), input), now)).To(Succeed())
	})

	It("may shorten a signature's life, but not lengthen it", func() {
		expiring := func(after time.Duration) *http.Request {
			return resign(signed(), fmt.Sprintf("(%s)%s;expires=%d", covered, params, now.Add(after).Unix()))
		}
		Expect(verify(expiring(time.Minute), now.Add(time.Second))).To(Succeed())
		Expect(verify(expiring(time.Minute), now.Add(time.Minute))).To(HaveField("Code", protocol.StaleSignature))
		Expect(verify(expiring(time.Hour), now.Add(httpsig.Window))).To(HaveField("Code", protocol.StaleSignature))
	})

	DescribeTable("is refused", func(input, words string) {
		Expect(verify(resign(signed(), input), now)).To(beProblem(protocol.BadSignature, words))
	},
		Entry("without the query", `("@method" "@path" "content-digest")`+params, "does not cover @query"),
		Entry("with part of the digest", `("@method" "@path" "@query" "content-digest";key="a")`+params, "not cover"),
		Entry("without a time", "("+covered+")"+params+`;created="now"`, "no created time"),
		Entry("without a nonce", "("+covered+")"+params+`;nonce=""`, "nonce"),
		Entry("with a long nonce", "("+covered+")"+params+`;nonce="`+strings.Repeat("n", 129)+`"`, "nonce"),
		Entry("with a name for a key", "("+covered+")"+params+`;keyid="mine"`, "keyid"),
		Entry("with another algorithm", "("+covered+")"+params+`;alg="hmac-sha256"`, "alg"),
		Entry("with a component twice", "("+covered+` "@path")`+params, "twice"),
		Entry("with an absent header", "("+covered+` "date")`+params, "does not have it"),
		Entry("with an unknown component", "("+covered+` "@status")`+params, "not supported"),
		Entry("with a component that is no name", "("+covered+` :AA==:)`+params, "not supported"),
	)

	It("must use a digest that is known", func() {
		r := signed()
		r.Header.Set("Content-Digest", "md5=:AAAA:")
		Expect(verify(resign(r, "("+covered+")"+params), now)).To(beProblem(protocol.BadSignature, "neither"))
	})
})
