//go:build unix

package guard_test

import (
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/hosts"
	"halofy-agent/hosts/all"
	"halofy-agent/policy/guard"
)

func TestGuard(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "guard")
}

var _ = Describe("The files that get Halofy's hooks in", func() {
	for _, host := range all.Hosts() {
		spec := host.Spec()
		// planned returns them as they would be on a real disk.
		planned := func(profile string) (paths []string) {
			root := GinkgoT().TempDir()
			target := hosts.Target{Root: root, Hook: []string{"/usr/bin/halofy-hook", spec.Name}}
			if profile != "" {
				target.Home, target.Profile = filepath.Join(root, "home"), filepath.Join(root, profile)
			}
			files, err := host.Plan(target)
			Expect(err).NotTo(HaveOccurred())
			Expect(files).NotTo(BeEmpty())
			for _, file := range files {
				paths = append(paths, strings.TrimPrefix(file.Path, root))
			}
			return paths
		}

		It(spec.Name+" are guarded from every host, on a managed device too, and under the profile's variable", func() {
			places, usual := guard.Places{Home: "/home"}, spec.Profile(hosts.Env{Home: "/home"})
			kinds := []guard.Kind{guard.MachineHooks}
			if spec.MachineWide {
				for _, path := range planned("") {
					Expect(places.Classify(path, false)).To(Equal(guard.MachineHooks), path)
				}
				kinds = append(kinds, guard.AccountHooks)
			}
			for _, path := range planned(usual) {
				Expect(places.Classify(path, false)).To(BeElementOf(kinds), path)
				Expect(places.Classify(filepath.Dir(path), true)).To(BeElementOf(kinds), path)
				if rest, inside := strings.CutPrefix(path, usual); inside && spec.ProfileVar != "" {
					Expect(places.Classify("/project/$"+spec.ProfileVar+rest, false)).To(BeElementOf(kinds), path)
				}
			}
		})

		It(spec.Name+" are guarded from itself in a moved profile", func() {
			for _, path := range planned("/moved") {
				Expect(guard.Places{Home: "/home", Profile: "/moved"}.Classify(path, false)).
					To(BeElementOf(guard.MachineHooks, guard.AccountHooks), path)
			}
		})
	}
})

var _ = DescribeTable("The kind of",
	func(path string, tree bool, kind guard.Kind) {
		Expect(guard.Places{Home: "/home", Profile: "/home/.claude"}.Classify(path, tree)).To(Equal(kind))
	},
	EntryDescription("%s (as a tree: %t) is %q"),
	Entry(nil, "/home/.grok/disabled-hooks", false, guard.MachineHooks),
	Entry(nil, "/home/.gemini/extensions/extension-enablement.json", false, guard.MachineHooks),
	Entry(nil, "/home/.pi/agent/extensions/.fdignore", false, guard.MachineHooks),
	Entry(nil, "/home/.cline/data/globalState.json", false, guard.MachineHooks),
	Entry(nil, "/home/Documents/Cline", true, guard.MachineHooks),
	Entry(nil, "C:/ProgramData/Cursor/hooks.json", false, guard.MachineHooks),
	Entry(nil, "/home/.copilot/config.json", false, guard.AccountHooks),
	Entry(nil, "/home/.claude", true, guard.AccountHooks),
	Entry(nil, "/home/Library/Application Support/Code/User/settings.json", false, guard.ProjectSettings),
	Entry(nil, "/home/project/.gemini/settings.json", false, guard.ProjectSettings),
	Entry(nil, "/home/.claude/plugins", true, guard.Kind("")),
	Entry(nil, "/home/.grok/hooks/mine.json", false, guard.Kind("")),
	Entry(nil, "/home/.cursor/rules", true, guard.Kind("")),
	Entry(nil, "/home/.openclaw/workspace/notes.md", false, guard.Kind("")),
	Entry(nil, "/home/Documents", true, guard.Kind("")),
	Entry(nil, "/home/project/config.yaml", false, guard.Kind("")),
)

func BenchmarkClassify(b *testing.B) {
	places := guard.Places{Home: "/home/alice", Profile: "/home/alice/.claude", State: "/var/lib/halofy"}
	for b.Loop() {
		places.Classify("/home/alice/project/src/main.go", false)
	}
}
