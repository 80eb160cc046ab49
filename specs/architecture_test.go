package specs_test

import (
	"cmp"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing/fstest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// imports maps each of our packages to what it imports on any OS, tests aside.
// Paths are in full, and a pattern stands for a package and all below it.
type imports map[string][]string

const ours = "halofy-agent"

func readImports(tree fs.FS) imports {
	GinkgoHelper()
	graph := imports{}
	Expect(fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (entry.Name() == "testdata" || entry.Name()[0] == '.'):
			return fs.SkipDir
		case path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		source, err := fs.ReadFile(tree, name)
		if err != nil {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.ImportsOnly)
		if err != nil {
			return err
		}
		pkg := path.Join(ours, path.Dir(name))
		imported := graph[pkg]
		for _, spec := range file.Imports {
			imported = append(imported, strings.Trim(spec.Path.Value, `"`))
		}
		graph[pkg] = imported
		return nil
	})).To(Succeed())
	return graph
}

func below(pkg string, patterns ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return strings.HasPrefix(pkg+"/", pattern+"/") })
}

// reached returns the forbidden imports of the packages below from, and of those
// of ours that they import in turn.
func (graph imports) reached(from string, forbidden func(pkg string) bool) []string {
	GinkgoHelper()
	queue := slices.DeleteFunc(slices.Sorted(maps.Keys(graph)), func(pkg string) bool { return !below(pkg, from) })
	Expect(queue).NotTo(BeEmpty(), "there is no package below %s", from)
	var found []string
	for i := 0; i < len(queue); i++ {
		for _, imported := range graph[queue[i]] {
			if forbidden(imported) {
				found = append(found, queue[i]+" imports "+imported)
			} else if !slices.Contains(queue, imported) {
				queue = append(queue, imported)
			}
		}
	}
	return found
}

// linked returns every package that a program links on an OS, the standard library's too.
func linked(program, goos string) []string {
	GinkgoHelper()
	goenv, _ := os.UserConfigDir()
	home, _ := os.UserHomeDir()
	list := exec.Command("go", "list", "-deps", program)
	// Only what finds the modules that are already downloaded.
	list.Env = []string{
		"GOOS=" + goos, "CGO_ENABLED=0", "GOPROXY=off", "GOFLAGS=-buildvcs=false", "GOCACHE=" + GinkgoT().TempDir(),
		"GOENV=" + filepath.Join(goenv, "go", "env"), "GOMODCACHE=" + os.Getenv("GOMODCACHE"),
		"GOPATH=" + cmp.Or(os.Getenv("GOPATH"), filepath.Join(home, "go")),
	}
	list.Stderr = GinkgoWriter
	out, err := list.Output()
	Expect(err).NotTo(HaveOccurred())
	return strings.Fields(string(out))
}

var _ = Describe("The architecture", func() {
	var graph imports
	BeforeEach(func() { graph = readImports(os.DirFS("..")) })

	DescribeTable("has imports that point one way",
		func(folder, allowed string) {
			var patterns []string
			for _, other := range strings.Fields(folder + " " + allowed) {
				patterns = append(patterns, path.Join(ours, other))
			}
			Expect(graph.reached(patterns[0], func(pkg string) bool {
				return below(pkg, ours) && !below(pkg, patterns...)
			})).To(BeEmpty())
		},
		EntryDescription("%s imports of ours only [%s]"),
		Entry(nil, "protocol/event", ""),
		Entry(nil, "protocol", ""),
		Entry(nil, "rego", ""),
		Entry(nil, "hosts", "protocol"),
		Entry(nil, "collectors", "protocol hosts"),
		Entry(nil, "policy", "protocol hosts rego"),
		Entry(nil, "agent", "protocol hosts collectors policy rego"),
		Entry(nil, "server", "protocol hosts policy rego packaging/mdm"),
		Entry(nil, "cmd", "protocol hosts collectors policy rego agent server packaging/mdm"),
		Entry(nil, "cmd/halofy-hook", "agent/ipc"),
	)

	DescribeTable("keeps out",
		func(folder string, banned ...string) {
			Expect(graph.reached(path.Join(ours, folder), func(pkg string) bool { return below(pkg, banned...) })).To(BeEmpty())
		},
		Entry("cgo, everywhere", ".", "C"),
		Entry("test libraries, from the programs", "cmd", "testing", "github.com/onsi", "pgregory.net/rapid"),
		Entry("test libraries, from the mock model", "hosts/review", "testing", "net/http/httptest", "github.com/onsi"),
	)

	DescribeTable("links nothing into the hook that would slow its start",
		func(goos string) {
			packages := linked(ours+"/cmd/halofy-hook", goos)
			Expect(packages).To(ContainElement(ours + "/agent/ipc"))
			Expect(packages).NotTo(ContainElement(BeElementOf("net", "net/http", "encoding/json")))
			Expect(packages).NotTo(ContainElement(HavePrefix("github.com/open-policy-agent/")))
		},
		Entry("on Linux", "linux"),
		Entry("on macOS", "darwin"),
	)

	It("names every package for its job", func() {
		Expect(graph).NotTo(HaveKey(MatchRegexp(`/(utils?|common|types)$`)))
	})

	It("replaces no module", func() {
		Expect(os.ReadFile("../go.mod")).NotTo(MatchRegexp(`(?m)^\s*replace\b`))
	})

	It("is checked through other packages, and in the files of every OS", func() {
		planted := readImports(fstest.MapFS{
			"hosts/a.go":            {Data: []byte(`package hosts; import "halofy-agent/protocol"`)},
			"hosts/a_test.go":       {Data: []byte(`package hosts; import "halofy-agent/policy"`)},
			"protocol/b_windows.go": {Data: []byte(`package protocol; import "halofy-agent/policy/shell"`)},
		})
		Expect(planted.reached(ours+"/hosts", func(pkg string) bool { return below(pkg, ours+"/policy") })).
			To(ConsistOf("halofy-agent/protocol imports halofy-agent/policy/shell"))
	})
})
