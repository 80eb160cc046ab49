package openclaw_test

import (
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/hosts"
	"halofy-agent/hosts/edit"
	"halofy-agent/hosts/openclaw"
)

var _ = Describe("Installing the plugin", func() {
	const config = "openclaw.json"
	var (
		host   openclaw.Host
		target hosts.Target
		ledger *edit.Ledger
	)
	BeforeEach(func() {
		target = hosts.Target{Profile: GinkgoT().TempDir(), Hook: []string{"/opt/halofy-hook", "openclaw"}}
		ledger = edit.NewLedger(GinkgoT().TempDir())
	})
	path := func(name string) string { return filepath.Join(target.Profile, name) }
	write := func(name, text string) { Expect(os.WriteFile(path(name), []byte(text), 0o600)).To(Succeed()) }
	install := func() hosts.Setup { return hosts.Install(GinkgoT().Context(), ledger, host, target) }
	settings := func(name string) edit.Tree {
		tree, err := edit.Read(path(name), edit.JSON5)
		Expect(err).NotTo(HaveOccurred())
		return tree
	}

	It("lets it see conversations, and removal gives every byte back", func() {
		const own = "// mine\n{ gateway: { mode: 'local' }, plugins: { allow: ['voice',], }, }\n"
		write(config, own)
		Expect(install().State).To(Equal(hosts.Configured))
		Expect(settings(config).Get("plugins", "entries", "halofy", "hooks", "allowConversationAccess")).To(BeTrue())
		Expect(settings(config).Get("plugins", "allow")).To(ConsistOf("voice", "halofy"))

		Expect(hosts.Remove(ledger, host, target)).To(Succeed())
		Expect(os.ReadFile(path(config))).To(BeEquivalentTo(own))
		Expect(os.ReadDir(target.Profile)).To(HaveLen(1))
	})

	It("never leaves an allow list that names it alone", func() {
		Expect(install().State).To(Equal(hosts.Configured))
		Expect(settings(config).Get("plugins", "allow")).To(BeNil())

		write(config, `{plugins: {allow: ["voice"]}}`)
		Expect(install().State).To(Equal(hosts.Configured))
		write(config, `{plugins: {allow: ["halofy"]}}`)
		Expect(install().State).To(Equal(hosts.Configured))
		Expect(settings(config).Len("plugins", "allow")).To(BeZero())
	})

	It("edits the file that holds the whole section", func() {
		const root = `{plugins: {$include: "./plugins.json5"}}`
		write(config, root)
		write("plugins.json5", `{allow: ["voice"]}`)
		Expect(install().State).To(Equal(hosts.Configured))
		Expect(settings("plugins.json5").Get("allow")).To(ConsistOf("voice", "halofy"))
		Expect(os.ReadFile(path(config))).To(BeEquivalentTo(root))
	})

	It("joins an allow list that is included from elsewhere", func() {
		write(config, `{$include: ["base.json5"]}`)
		write("base.json5", `{plugins: {allow: ["voice"]}}`)
		Expect(install().State).To(Equal(hosts.Configured))
		Expect(settings(config).Get("plugins", "allow")).To(ConsistOf("halofy"))
	})

	DescribeTable("reports what is in the way",
		func(text, cause string) {
			write(config, text)
			write("off.json5", `{plugins: {enabled: false}}`)
			Expect(install()).To(And(HaveField("State", hosts.Blocked), HaveField("Cause", ContainSubstring(cause))))
		},
		Entry("plugins that are off", `{$include: "off.json5"}`, "plugins.enabled"),
		Entry("a denial", `{plugins: {deny: ["halofy"]}}`, "plugins.deny"),
		Entry("a file that includes itself", `{$include: "openclaw.json"}`, "includes itself"),
	)
})
