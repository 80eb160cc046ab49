package pi_test

import (
	"context"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/hosts"
	"halofy-agent/hosts/edit"
	"halofy-agent/hosts/pi"
)

var _ = DescribeTable("Installing the extension beside",
	func(name, text string, want hosts.State) {
		target := hosts.Target{Profile: GinkgoT().TempDir(), Hook: []string{"/usr/bin/halofy-hook", "pi"}}
		Expect(os.Mkdir(filepath.Join(target.Profile, "extensions"), 0o700)).To(Succeed())
		Expect(os.WriteFile(filepath.Join(target.Profile, name), []byte(text), 0o600)).To(Succeed())

		setup := hosts.Install(context.Background(), edit.NewLedger(GinkgoT().TempDir()), pi.Host{}, target)
		Expect(setup.State).To(Equal(want))
		if want == hosts.Blocked {
			Expect(setup.Cause).To(ContainSubstring(filepath.Base(name)))
		}
		Expect(os.ReadFile(filepath.Join(target.Profile, name))).To(BeEquivalentTo(text))
	},
	Entry("another extension", "extensions/theirs.js", "", hosts.Configured),
	Entry("someone else's file of its name", "extensions/halofy.js", "// theirs", hosts.Blocked),
	Entry("an index", "extensions/index.ts", "", hosts.Blocked),
	Entry("a manifest that leaves it out", "extensions/package.json", `{"pi":{"extensions":["a.js"]}}`, hosts.Blocked),
	Entry("a manifest of dependencies", "extensions/package.json", `{"dependencies":{}}`, hosts.Configured),
	Entry("an ignore file that covers it", "extensions/.gitignore", "*.js\r\n", hosts.Blocked),
	Entry("an ignore file that spares it", "extensions/.gitignore", "*\n!halofy.js\n", hosts.Configured),
	Entry("a setting that names it", "settings.json", `{"extensions":["-extensions/halofy.js"]}`, hosts.Blocked),
	Entry("a setting that covers it", "settings.json", `{"extensions":["!**/*.js"]}`, hosts.Blocked),
	Entry("a setting that spares it", "settings.json", `{"extensions":["!*","+extensions/halofy.js"]}`, hosts.Configured),
	Entry("settings that Pi cannot read either", "settings.json", `{"extensions":`, hosts.Configured),
)
