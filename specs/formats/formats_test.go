//go:build unix

package formats_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/specs/formats"
	"halofy-agent/specs/rig"
)

func TestFormats(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(30 * time.Second)
	SetDefaultEventuallyPollingInterval(100 * time.Millisecond)
	RunSpecs(t, "formats")
}

var _ = BeforeSuite(func() { DeferCleanup(must(formats.Claim(must(rig.Build(GinkgoT().TempDir()))))) })

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}

// ofEachRelease declares specs for every fixture. Each finds it freshly unpacked.
func ofEachRelease(what string, specs func(formats.Expected)) bool { //nolint:unparam // lets `var _ =` call it
	return Describe(what, func() {
		fixtures, _ := filepath.Glob("testdata/*")
		for _, fixture := range fixtures {
			Describe("of release "+filepath.Base(fixture), func() {
				expected, err := formats.Load(fixture)
				BeforeEach(func() {
					Expect(err).NotTo(HaveOccurred())
					Expect(formats.Unpack(fixture)).To(Succeed())
				})
				specs(expected)
			})
		}
	})
}

func started(server *rig.Server) *rig.Server {
	GinkgoHelper()
	DeferCleanup(server.Stop)
	Expect(server.Start()).To(Succeed())
	return server
}

// expectAnswers lets today's answers have more fields than the release's, and differ in nothing else.
func expectAnswers(server *rig.Server, then formats.Answers) {
	GinkgoHelper()
	Expect(then).NotTo(BeEmpty())
	now := must(formats.Ask(server, slices.Sorted(maps.Keys(then))))
	for question := range then {
		Expect(json.Marshal(shaped(now[question], then[question]))).
			To(MatchJSON(must(json.Marshal(then[question]))), "halofyctl %s", question)
	}
}

// shaped returns a JSON value with only the fields that another has.
func shaped(value, like any) any {
	switch value := value.(type) {
	case []any:
		items, _ := like.([]any)
		for i := range min(len(value), len(items)) {
			value[i] = shaped(value[i], items[i])
		}
	case map[string]any:
		fields, _ := like.(map[string]any)
		for name := range value {
			if field, known := fields[name]; known {
				value[name] = shaped(value[name], field)
			} else {
				delete(value, name)
			}
		}
	}
	return value
}

var _ = It("The first release has a fixture", func() { Expect("testdata/0.1.0").To(BeADirectory()) })

var _ = ofEachRelease("The schema", func(expected formats.Expected) {
	It("has not been edited", func() {
		Expect(expected.Schema).NotTo(BeEmpty())
		for name, digest := range expected.Schema {
			text := must(os.ReadFile("../../server/store/schema/" + name))
			Expect(fmt.Sprintf("%x", sha256.Sum256(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))))).To(Equal(digest),
				"databases that ran %s will not run it again; put the change in a new file", name)
		}
	})
})
