//go:build native

package httpsig_test

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/protocol"
	"halofy-agent/protocol/httpsig"
)

// peer has node sign r over fields, or verify it if there are none.
func peer[T any](r *http.Request, fields ...string) (result T) {
	GinkgoHelper()
	tools := os.Getenv("HALOFY_TEST_TOOLS")
	Expect(tools).NotTo(BeEmpty(), "HALOFY_TEST_TOOLS must name the folder that has hosts/node_modules")
	headers := map[string]string{}
	for name := range r.Header {
		headers[name] = r.Header.Get(name)
	}
	input, err := json.Marshal(map[string]any{
		"request": map[string]any{"method": r.Method, "url": r.URL.String(), "headers": headers},
		"fields":  fields,
		"jwk": map[string]any{
			"kty": "OKP", "crv": "Ed25519", "x": protocol.KeyOf(key), "d": base64.RawURLEncoding.EncodeToString(key.Seed()),
		},
	})
	Expect(err).NotTo(HaveOccurred())

	node := exec.Command("node", filepath.Join("testdata", "peer.cjs"))
	node.Env = []string{"NODE_PATH=" + filepath.Join(tools, "hosts", "node_modules")}
	node.Stdin, node.Stderr = bytes.NewReader(input), GinkgoWriter
	output, err := node.Output()
	Expect(err).NotTo(HaveOccurred())
	Expect(json.Unmarshal(output, &result)).To(Succeed())
	return result
}

var _ = DescribeTableSubtree("npm's http-message-signatures", func(target string) {
	var r *http.Request
	BeforeEach(func() {
		r = httptest.NewRequest(http.MethodPost, target, nil)
		Expect(httpsig.Sign(r, body, key, time.Now())).To(Succeed())
	})

	It("accepts what Sign signs, until it is changed", func() {
		Expect(peer[bool](r)).To(BeTrue())
		r.Method = http.MethodPut
		Expect(peer[bool](r)).To(BeFalse())
	})

	It("signs what Verify accepts, until it is changed", func() {
		r.Header.Del("Signature")
		r.Header.Del("Signature-Input")
		r.Header.Set("Content-Type", "application/json")
		fields := []string{"content-digest", "@query", "content-type", "@authority", "@target-uri", "@path", "@method"}
		for name, value := range peer[map[string]string](r, fields...) {
			r.Header.Set(name, value)
		}
		Expect(httpsig.Verify(r, body, time.Now())).To(HaveField("Nonce", "from-node"))
		r.Header.Set("Content-Type", "text/plain")
		Expect(verify(r, time.Now())).To(HaveField("Code", protocol.BadSignature))
	})
},
	Entry("without a query", "https://halofy.example.com/v1/events"),
	Entry("with a port, escapes and a query", "https://halofy.example.com:8443/a%20b?x=1&y=%2F"),
)
