//go:build unix

package specs_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/protocol/event"
)

var _ = Describe("A category that policy withholds", func() {
	withhold := func(w world, category event.Category) {
		GinkgoHelper()
		rule := fmt.Sprintf("package halofy.consent\nwithhold contains %q\n", category)
		Expect(w.server.Publish(map[string]string{"withhold.rego": rule})).To(Succeed())
	}

	It("is not probed for, though the person consents", func() {
		w := newWorld()
		w.program("claude", `case $1 in --version) echo '2.1.291 (Claude Code)';; *) echo . >>"$HOME/probes";; esac`)
		withhold(w, event.Subscription)
		Expect(w.Login(w.server, alice, "all")).To(Succeed())
		w.agent("sync")
		Expect(w.Home("probes")).NotTo(BeAnExistingFile())

		withhold(w, event.Setup)
		w.agent("sync")
		Expect(w.Home("probes")).To(BeAnExistingFile())
	})

	It("takes back what was delivered, until it is no longer withheld", func() {
		const rules = ".claude/rules/halofy.md"
		w := signedIn("all")
		w.instruct("acme", "Be kind.")
		Eventually(w.delivered).WithArguments(rules).Should(ContainSubstring("Be kind."))
		withhold(w, event.Delivery)
		w.agent("sync")
		Eventually(w.delivered).WithArguments(rules).Should(BeEmpty())
		withhold(w, event.Setup)
		w.agent("sync")
		Eventually(w.delivered).WithArguments(rules).Should(ContainSubstring("Be kind."))
	})
})
