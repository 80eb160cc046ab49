//go:build unix

package specs_test

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/specs/rig"
)

func noCurl() map[string]string {
	return map[string]string{"rule.rego": "package halofy.tool\n\n" +
		`deny contains "Not here." if input.tool.commands[_].argv[0] == "curl"` + "\n"}
}

var _ = Describe("Policy", func() {
	It("reaches a device by itself when it is published", func() {
		w := signedIn("all")
		s := w.Session()
		Expect(w.server.Publish(noCurl())).To(Succeed())
		Eventually(func() rig.Result { return s.Bash("env A=1 /usr/bin/curl example.com", "") }).Should(deny("Not here."))
		Expect(s.Bash("terraform destroy", "")).To(beSilent())
		Expect(s.Bash("echo curl", "curl")).To(beSilent())
	})

	It("arrives however much news an account makes", func() {
		w := signedIn("all")
		var done atomic.Bool
		var busy sync.WaitGroup
		busy.Go(func() {
			for !done.Load() {
				w.Agent("pause")
				w.Agent("resume")
			}
		})
		DeferCleanup(func() { done.Store(true); busy.Wait() })
		Expect(w.server.Publish(noCurl())).To(Succeed())
		Eventually(func() rig.Result { return w.Session().Bash("curl example.com", "") }).Should(deny("Not here."))
	})

	It("keeps the last good bundle if the next does not verify", func() {
		w := newWorld()
		var tampering atomic.Bool
		origin, _ := url.Parse(w.server.URL)
		proxy := httputil.NewSingleHostReverseProxy(origin)
		proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
		front := httptest.NewServer(http.HandlerFunc(func(response http.ResponseWriter, r *http.Request) {
			if r.URL.Path == protocol.PolicyPath && tampering.Load() {
				_, _ = response.Write([]byte("not a bundle"))
				return
			}
			proxy.ServeHTTP(response, r)
		}))
		DeferCleanup(func() { w.Kill(); front.Close() })
		Expect(w.server.Publish(rig.NoDestroy())).To(Succeed())
		behind := *w.server
		behind.URL = front.URL
		Expect(w.Login(&behind, alice, "all")).To(Succeed())

		tampering.Store(true)
		Expect(w.server.Publish(noCurl())).To(Succeed())
		Expect(w.Agent("sync")).To(fail(1, "revision 2 was not accepted"))
		Expect(w.Session().Bash("terraform destroy", "")).To(deny("Use the pipeline."))
		Expect(w.doctor()).To(ContainElement("policy.rejected"))
		Eventually(w.ctl).WithArguments("devices", "list", "--json").Should(ContainSubstring("policy.rejected"))

		tampering.Store(false)
		w.agent("sync")
		Expect(w.Session().Bash("curl example.com", "")).To(deny("Not here."))
	})

	It("is not published if it does not compile", func() {
		w := signedIn("all")
		broken := map[string]string{"broken.rego": "package halofy.tool\n\ndeny contains if {\n"}
		Expect(w.server.Publish(broken)).To(MatchError(MatchRegexp(`broken\.rego:\d`)))
		w.agent("sync")
		Expect(w.Session().Bash("terraform destroy", "")).To(deny("Use the pipeline."))
	})

	It("governs and flags an unreviewed version, and refuses a rejected one", func() {
		w := signedIn("all")
		s := w.Session()
		s.Version = "2-9-0"
		Expect(s.Start()).To(beSilent())
		Expect(s.Prompt("hello")).To(beSilent())
		Expect(s.Bash("ls", "")).To(beSilent())
		Expect(w.archive(event.Decision)).To(ConsistOf(ContainSubstring("unreviewed")))
		Expect(w.doctor()).To(ContainElement("host.unreviewed"))

		table := "reviews:\n  - {host: claude-code, version: 2.9.0, status: rejected}\n"
		Expect(w.server.Publish(map[string]string{"data.yaml": table})).To(Succeed())
		w.agent("sync")
		Expect(s.Prompt("hello").Stdout).To(ContainSubstring(`"block"`))
		Expect(s.Bash("ls", "")).To(deny("2.9.0"))
		Expect(w.doctor()).To(ContainElement("host.rejected"))
	})
})
