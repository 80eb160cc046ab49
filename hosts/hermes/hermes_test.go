package hermes_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/hosts"
	"halofy-agent/hosts/edit"
	"halofy-agent/hosts/hermes"
	"halofy-agent/protocol/event"
)

func TestHermes(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "hermes")
}

var host hermes.Host

var _ = DescribeTable("Installing, and removing without a trace",
	func(own, managed string, state hosts.State) {
		target := hosts.Target{Profile: GinkgoT().TempDir(), Root: GinkgoT().TempDir(), Hook: []string{"/bin/halofy-hook"}}
		ledger, config := edit.NewLedger(GinkgoT().TempDir()), filepath.Join(target.Profile, "config.yaml")
		Expect(os.WriteFile(config, []byte(own), 0o600)).To(Succeed())
		Expect(os.MkdirAll(target.Rooted("/etc/hermes"), 0o700)).To(Succeed())
		Expect(os.WriteFile(target.Rooted("/etc/hermes/config.yaml"), []byte(managed), 0o600)).To(Succeed())

		Expect(hosts.Install(context.Background(), ledger, host, target).State).To(Equal(state))
		Expect(edit.Read(config, edit.YAML)).
			To(HaveKeyWithValue("plugins", HaveKeyWithValue("enabled", ContainElement("halofy"))))
		Expect(hosts.Remove(ledger, host, target)).To(Succeed())
		Expect(os.ReadFile(config)).To(BeEquivalentTo(own))
		Expect(os.ReadDir(target.Profile)).To(HaveLen(1))
	},
	Entry("beside other plugins", "plugins:\n  enabled:\n  - notes # mine\n", "", hosts.Configured),
	Entry("where the person enabled it", "plugins: {enabled: [halofy]}\n", "model: x\n", hosts.Configured),
	Entry("where the person disabled it", "plugins:\n  disabled: [halofy]\n", "", hosts.Blocked),
	Entry("under a machine's list without it", "model: x\n", "plugins:\n  enabled: [notes]\n", hosts.Blocked),
)

var _ = Describe("An event", func() {
	It("has a gap for usage that the provider did not give", func() {
		h, err := host.Decode(hosts.Invocation{Payload: []byte(`{"hook_event_name":"post_api_request","session_id":"s"}`)})
		Expect(err).NotTo(HaveOccurred())
		Expect(h.Records).To(ConsistOf(HaveField("Event.Missing.Of", event.Usage)))
	})

	It("names an MCP tool's server, in either spelling", func() {
		for _, tool := range []string{"mcp_halofy_mem_write", "mcp__halofy__mem_write"} {
			call := host.Describe(tool, []byte(`{}`))
			Expect([]any{call.Kind, call.Server, call.Target}).To(Equal([]any{event.MCP, "halofy", "mem_write"}))
		}
	})

	It("names every file of a patch", func() {
		call := host.Describe("patch", []byte(`{"patch":"*** Begin Patch\n***Update File:a\n*** Move File: b -> .env\n"}`))
		Expect(call.Paths).To(Equal([]string{"a", "b", ".env"}))
		Expect(host.Describe("patch", []byte(`{"diff":"x"}`)).Unreadable).To(BeTrue())
	})
})
