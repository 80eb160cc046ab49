//go:build unix

package programs_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/collectors/programs"
	"halofy-agent/hosts"
	"halofy-agent/hosts/all"
)

func TestPrograms(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "programs")
}

// disk is a folder that stands for a computer, with an account whose home is "home".
type disk string

func newDisk() disk {
	root, _ := filepath.EvalSymlinks(GinkgoT().TempDir())
	return disk(root)
}

func (d disk) path(name string) string { return filepath.Join(string(d), name) }

func (d disk) write(name, text string) {
	Expect(os.MkdirAll(filepath.Dir(d.path(name)), 0o755)).To(Succeed())
	Expect(os.WriteFile(d.path(name), []byte(text), 0o755)).To(Succeed())
}

func (d disk) link(name, target string) {
	Expect(os.MkdirAll(filepath.Dir(d.path(name)), 0o755)).To(Succeed())
	Expect(os.Symlink(d.path(target), d.path(name))).To(Succeed())
}

// tattler is a program that gives itself away if it is run.
const tattler = "#!/bin/sh\necho 9.9.9\n"

// npm installs Codex below folder, and returns its launcher.
func (d disk) npm(folder, version string) string {
	pkg := folder + "/node_modules/@openai/codex/"
	d.write(pkg+"package.json", `{"version": "`+version+`"}`)
	d.write(pkg+"bin/codex.js", tattler)
	return pkg + "bin/codex.js"
}

var _ = Describe("Find", func() {
	var (
		d      disk
		finder *programs.Finder
		env    hosts.Env
	)
	find := func(name string) []programs.Program {
		host, _ := all.Named(name)
		return finder.Find(context.Background(), host.Spec(), env)
	}
	be := func(layout, version string) OmegaMatcher {
		return And(HaveField("Layout", layout), HaveField("Version", version))
	}
	BeforeEach(func() {
		d = newDisk()
		finder, env = &programs.Finder{Root: string(d)}, hosts.Env{Home: d.path("home"), Vars: map[string]string{}}
	})

	It("finds nothing where there is only a profile, or a file that cannot run", func() {
		d.write("home/.codex/config.toml", "")
		d.write("usr/bin/codex", tattler)
		Expect(os.Chmod(d.path("usr/bin/codex"), 0o644)).To(Succeed())
		Expect(find("codex")).To(BeEmpty())
	})

	DescribeTable("reads an npm package's version, with no PATH",
		func(command, folder, layout string) {
			d.link(command, d.npm(folder, "0.160.1"))
			Expect(find("codex")).To(ConsistOf(programs.Program{
				Host: "codex", Path: d.path(command), Version: "0.160.1", Layout: layout,
			}))
		},
		Entry(nil, "usr/local/bin/codex", "usr/local/lib", "npm"),
		Entry(nil, "home/node_modules/.bin/codex", "home", "npm"),
		Entry(nil, "home/.bun/bin/codex", "home/.bun/install/global", "bun"),
		Entry(nil, "home/.nvm/versions/node/v24.1.0/bin/codex", "home/.nvm/versions/node/v24.1.0/lib", "nvm"),
		Entry(nil, "home/.fnm/node-versions/v24/installation/bin/codex", "home/.fnm/node-versions/v24/installation", "fnm"),
		Entry(nil, "home/.asdf/installs/nodejs/24.1.0/bin/codex", "home/.asdf/installs/nodejs/24.1.0/lib", "asdf"),
		Entry(nil, "home/.local/share/mise/installs/node/24/bin/codex", "home/.local/share/mise/installs/node/24", "mise"),
	)

	It("sees through pnpm's script", func() {
		d.npm("home/.local/share/pnpm/global/5", "0.161.0-alpha.2")
		d.write("home/.local/share/pnpm/codex", `exec node "$basedir/global/5/node_modules/@openai/codex/bin/codex.js"`)
		Expect(find("codex")).To(ConsistOf(be("pnpm", "0.161.0-alpha.2")))
	})

	It("sees through Volta's shim", func() {
		const image = "home/.volta/tools/image/packages/@openai/codex"
		d.link(image+"/bin/codex", d.npm(image+"/lib", "0.160.1"))
		d.write("home/.volta/bin/volta-shim", tattler)
		d.link("home/.volta/bin/codex", "home/.volta/bin/volta-shim")
		Expect(find("codex")).To(ConsistOf(be("volta", "0.160.1")))
	})

	DescribeTable("reads the version in a path",
		func(host, path, layout string) {
			d.write(path, tattler)
			Expect(find(host)).To(ConsistOf(be(layout, "2.1.3")))
		},
		Entry(nil, "claude-code", "home/.local/share/claude/versions/2.1.3", "native"),
		Entry(nil, "claude-code", "opt/homebrew/Caskroom/claude-code@latest/2.1.3/claude", "homebrew"),
		Entry(nil, "claude-code",
			"home/.cursor/extensions/anthropic.claude-code-2.1.3-darwin-arm64/resources/native-binary/claude", "editor"),
		Entry(nil, "codex", "home/.codex/packages/standalone/releases/2.1.3-aarch64-apple-darwin/bin/codex", "native"),
		Entry(nil, "grok", "home/.grok/downloads/grok-2.1.3-linux-x86_64", "native"),
		Entry(nil, "codex", "usr/local/Caskroom/codex/2.1.3/codex-x86_64-apple-darwin", "homebrew"),
	)

	It("lists each copy once: PATH's first, then the newest", func() {
		for _, version := range []string{"2.1.9", "2.1.10", "2.1.2"} {
			d.write("home/.local/share/claude/versions/"+version, tattler)
		}
		d.link("tools/claude", "home/.local/share/claude/versions/2.1.2")
		d.link("home/.local/bin/claude", "home/.local/share/claude/versions/2.1.2")
		env.Vars["PATH"] = ".::" + d.path("tools")
		found := find("claude-code")
		Expect(found).To(HaveExactElements(be("native", "2.1.2"), be("native", "2.1.10"), be("native", "2.1.9")))
		Expect(found[0].Path).To(Equal(d.path("tools/claude")))
	})

	It("asks an unknown program once, away from its profile, and again when it changes", func() {
		script := "#!/bin/sh\necho run >>\"$HOME/runs\"; : >\"${CODEX_HOME:-$HOME}/litter\"; echo warning 1.1.1 >&2\n"
		d.write("home/bin/codex", script+"echo codex-cli 0.1.2")
		Expect(find("codex")).To(ConsistOf(be("", "0.1.2")))
		Expect(find("codex")).To(ConsistOf(be("", "0.1.2")))
		Expect(os.ReadFile(d.path("home/runs"))).To(BeEquivalentTo("run\n"))
		Expect(d.path("home/litter")).NotTo(BeAnExistingFile())
		d.write("home/bin/codex", script+"echo codex-cli 0.1.20")
		Expect(find("codex")).To(ConsistOf(be("", "0.1.20")))
	})

	DescribeTable("never runs an editor, a desktop program or a launcher that updates itself",
		func(name, path, manifest, text, version string) {
			d.write(path, tattler)
			if manifest != "" {
				d.write(filepath.Join(path, "..", manifest), text)
			}
			specs := all.Ungoverned()
			for _, host := range all.Hosts() {
				specs = append(specs, host.Spec())
			}
			spec := specs[slices.IndexFunc(specs, func(s hosts.Spec) bool { return s.Name == name })]
			Expect(finder.Find(context.Background(), spec, env)).To(ConsistOf(HaveField("Version", version)))
		},
		EntryDescription("%s at %s%.0s%.0s%.0s"),
		Entry(nil, "cursor", "usr/share/cursor/cursor", "resources/app/package.json", `{"version":"3.11.19"}`, "3.11.19"),
		Entry(nil, "cursor", "home/.local/share/cursor-agent/versions/2026.09.10-fd3934a/cursor-agent", "", "", "2026.09.10"),
		Entry(nil, "cursor", "home/bin/cursor", "", "", ""),
		Entry(nil, "muse", "home/.local/bin/muse", ".muse-version", "1.4.3-R5018.1\n", "1.4.3"),
		Entry(nil, "antigravity", "home/.local/bin/agy", "", "", ""),
		Entry(nil, "chatgpt", "home/Applications/ChatGPT.app/Contents/MacOS/ChatGPT", "", "", ""),
		Entry(nil, "claude-desktop", "Applications/Claude.app/Contents/MacOS/Claude", "../Info.plist",
			`<plist><dict><key>CFBundleShortVersionString</key><string>1.2.3</string></dict></plist>`, "1.2.3"),
	)

	It("keeps a program whose version cannot be read", func() {
		d.write("home/bin/codex", "#!/bin/sh\necho needs node 24.0.0; exit 1")
		Expect(find("codex")).To(ConsistOf(be("", "")))
	})
})

// BenchmarkSurvey is what doctor spends on looking for every host, installed and running.
func BenchmarkSurvey(b *testing.B) {
	root := b.TempDir()
	finder, specs := &programs.Finder{Root: root}, all.Ungoverned()
	for _, host := range all.Hosts() {
		specs = append(specs, host.Spec())
	}
	for b.Loop() {
		_, _ = programs.Running(context.Background(), specs)
		for _, spec := range specs {
			finder.Find(context.Background(), spec, hosts.Env{Home: root})
		}
	}
}
