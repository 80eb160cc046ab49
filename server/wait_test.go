package server_test

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("halofyctl wait", func() {
	readyAfter := func(refusals int64) (map[string]string, *atomic.Int64) {
		asked := new(atomic.Int64)
		web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if asked.Add(1) <= refusals || r.URL.Path != "/readyz" {
				w.WriteHeader(http.StatusServiceUnavailable)
			}
		}))
		DeferCleanup(web.Close)
		return map[string]string{"HALOFY_SERVER": web.URL}, asked
	}

	It("returns once the server is ready, and needs no token", func() {
		env, asked := readyAfter(2)
		Expect(halofyctl(env, "wait")).To(exit(0, ""))
		Expect(asked.Load()).To(BeEquivalentTo(3))
	})

	It("gives up, and says where to look", func() {
		env, _ := readyAfter(1 << 30)
		Expect(halofyctl(env, "wait", "--timeout", "50ms")).To(exit(1, "was not ready within 50ms"))
		Expect(halofyctl(env, "wait", "--timeout", "0s")).To(exit(2, "--timeout"))
	})
})
