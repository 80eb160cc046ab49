package conformance_test

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/agent/ipc"
	"halofy-agent/hosts"
	"halofy-agent/hosts/all"
	"halofy-agent/protocol/event"
)

var _ = Describe("The adapter of", func() {
	for _, host := range all.Hosts() {
		Describe(host.Spec().Name, func() {
			declares(host)
			translates(host)
			Describe("in an account", func() { installs(host, false) })
			if host.Spec().MachineWide {
				Describe("machine-wide", func() { installs(host, true) })
			}
		})
	}
})

func declares(host hosts.Host) {
	spec := host.Spec()

	It("is verified only if it was run, and can be run again", func() {
		if _, runs := host.(hosts.Reviewable); runs {
			Expect(spec.Evidence()).To(Equal(hosts.Verified))
			Expect(spec.Reviewed).NotTo(BeEmpty())
		} else {
			Expect(spec.Evidence()).To(Equal(hosts.Documented))
			Expect(spec.Reviewed).To(BeEmpty())
		}
		Expect(spec.Modes).To(HaveEach(And(
			HaveField("Name", BeElementOf("interactive", "headless", "editor")),
			HaveField("Evidence", BeElementOf(hosts.Verified, hosts.Documented)),
		)))
	})

	It("says what it cannot do", func() {
		Expect(spec.Limits).To(HaveEach(HaveSuffix(".")))
		Expect(spec.MachineWide || spec.SwitchOff != "").To(BeTrue(), "an account can remove its own hooks")
		Expect(spec.Sources).To(And(HaveKey(event.Prompt), HaveKey(event.ToolCall)))
	})

	It("reads only the variables that a hook passes on", func() {
		for _, name := range append([]string{spec.ProfileVar, spec.ParentVar}, spec.Vars...) {
			Expect(name == "" || slices.Contains(ipc.Vars(), name)).To(BeTrue(), name)
		}
		Expect(ipc.KeyVars()).To(ContainElements(spec.KeyVars))
	})

	It("has its payloads claimed by no other host", func() {
		for _, payload := range recorded(host, "*") {
			Expect(claimants(payload)).To(Or(BeEmpty(), ConsistOf(spec.Name)), "%s", payload)
		}
	})

	if _, borrows := host.(hosts.Borrower); borrows {
		It("alone claims what it sends to Claude Code's hooks, which let it go", func() {
			claude, _ := all.Named("claude-code")
			payloads := payloadsIn(host, "*", "borrowed*.jsonl")
			if len(payloads) == 0 { // it sends every hook the same
				payloads = recorded(host, "*")
			}
			for _, payload := range payloads {
				Expect(claimants(payload)).To(ConsistOf(spec.Name), "%s", payload)
				Expect(claude.Decode(hosts.Invocation{Payload: payload})).Error().To(MatchError(hosts.ErrBorrowed))
				h, err := host.Decode(hosts.Invocation{Payload: payload})
				Expect(h.Session, err).NotTo(BeEmpty(), "%s", payload)
			}
		})
	}
}

func claimants(payload []byte) (names []string) {
	for _, host := range all.Hosts() {
		if borrower, borrows := host.(hosts.Borrower); borrows && borrower.Wrote(payload) {
			names = append(names, host.Spec().Name)
		}
	}
	return names
}
