//go:build unix

package opencode_test

import (
	"context"
	"net/url"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/hosts"
	"halofy-agent/hosts/edit"
	"halofy-agent/hosts/opencode"
)

var _ = Describe("Setup", func() {
	host := opencode.Host{}
	var (
		ledger   *edit.Ledger
		target   hosts.Target
		settings string
	)
	install := func() hosts.State { return hosts.Install(context.Background(), ledger, host, target).State }
	BeforeEach(func() {
		ledger = edit.NewLedger(GinkgoT().TempDir())
		target = hosts.Target{Root: GinkgoT().TempDir(), Hook: []string{"/usr/bin/halofy-hook", "opencode"}}
		files, err := host.Plan(target)
		Expect(err).NotTo(HaveOccurred())
		settings = files[1].Path
	})

	It("writes only the plugin for an account", func() {
		target.Profile = GinkgoT().TempDir()
		Expect(install()).To(Equal(hosts.Configured))
		Expect(os.ReadDir(target.Profile)).To(HaveLen(1))
		Expect(filepath.Join(target.Profile, "plugins", "halofy.js")).To(BeARegularFile())
	})

	It("joins a company's plugins in the managed settings, and leaves those as they were", func() {
		const theirs = "{\n  // ours\n  \"plugin\": [\"acme-plugin\",],\n}\n"
		Expect(os.MkdirAll(filepath.Dir(settings), 0o755)).To(Succeed())
		Expect(os.WriteFile(settings, []byte(theirs), 0o644)).To(Succeed())
		Expect(install()).To(Equal(hosts.Configured))

		tree, err := edit.Read(settings, edit.JSONC)
		Expect(err).NotTo(HaveOccurred())
		Expect(tree.Get("plugin")).To(HaveExactElements("acme-plugin", HavePrefix("file:///")))
		address, err := url.Parse(tree.Get("plugin", 1).(string))
		Expect(err).NotTo(HaveOccurred())
		Expect(address.Path).To(BeARegularFile())

		Expect(hosts.Remove(ledger, host, target)).To(Succeed())
		Expect(os.ReadFile(settings)).To(BeEquivalentTo(theirs))
		Expect(address.Path).NotTo(BeAnExistingFile())
	})
})
