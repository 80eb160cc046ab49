package server_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = onEachDatabase("An administrator's slip", func(w *world) {
	It("in a policy is warned of, and stops nothing", func() {
		inPolicyFolder()
		editStarterRule(`== "terraform"`, "in data.programs")
		authoringSession(w.try, `
			$ halofyctl policy check policy
			It can be published, with 1 warning.
			warning: policy/halofy/tool/terraform.rego:9: nothing sets data.programs; ...
		`)
		Expect(w.ctl("policy", "check", "policy", "--json")).To(MatchRegexp(`(?s)"warnings".*nothing sets data.programs`))
		Expect(w.publish("package halofy.tool\n" + `deny contains {"msg": "No."} if input.tool.unparsed`)).
			To(exit(0, `rules.rego:2: the key "msg" has no effect`))
	})

	It("of a backup into a pipe is refused, so that the report is not kept in its place", func() {
		GinkgoT().Chdir(GinkgoT().TempDir())
		Expect(halofyServer(w.config, "backup", "-", "--apply")).To(exit(2, "standard output"))
		Expect("-").NotTo(BeAnExistingFile())
	})

	It("in a filter is warned of, so that an empty answer misleads nobody", func() {
		for _, reading := range [][]string{{"usage"}, {"events", "export"}, {"conversations", "list"}} {
			Expect(w.try(append(reading, "--host", "claude")...)).To(exit(0, `no host is named "claude"; they are claude-code`))
			Expect(w.try(append(reading, "--host", "codex")...).Stderr).NotTo(ContainSubstring("warning"))
		}
		Expect(w.try("events", "export", "--since", "2027-01-31", "--until", "2027-01-31")).To(exit(0, "no time is selected"))
		Expect(w.try("events", "export", "--since", "7d", "--until", "1d").Stderr).To(BeEmpty())
	})
})
