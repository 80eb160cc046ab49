package authoring_test

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/open-policy-agent/opa/v1/format"
	"github.com/open-policy-agent/opa/v1/tester"

	"halofy-agent/policy"
	"halofy-agent/policy/authoring"
	"halofy-agent/policy/bundle"
	"halofy-agent/rego"
)

var _ = Describe("Test", func() {
	tests := func(text string) bundle.Source {
		return bundle.Source{"a_test.rego": []byte("package a_test\n" + text), "data.yaml": []byte("size: 2")}
	}

	It("loads the data and the default policy, without that policy's own tests", func(ctx context.Context) {
		results := must(authoring.Test(ctx, tests(`
			test_default if data.halofy.host.refuse_unreviewed == false
			test_data if data.size == 2`)))
		Expect(results).To(And(HaveLen(2), HaveEach(HaveField("Status", authoring.Passed))))
		Expect(results.Err()).To(Succeed())
	})

	It("fails a test on an error in a built-in, as a device would fail the rule", func(ctx context.Context) {
		Expect(must(authoring.Test(ctx, tests(`test_a if not to_number("x") == 1`))).Err()).To(
			MatchError(ContainSubstring("a_test.rego:2: a_test.test_a failed: a_test.rego:2: eval_builtin_error")))
	})

	It("runs both of two tests with one name", func(ctx context.Context) {
		Expect(authoring.Test(ctx, tests("test_a if true\ntest_a if false"))).To(HaveExactElements(
			HaveField("Status", authoring.Passed), HaveField("Status", authoring.Failed)))
	})

	It("ends a test that runs on", func(ctx context.Context) {
		Expect(must(authoring.Test(ctx, tests(`test_a if {
			all := numbers.range(1, 1000)
			some a in all; some b in all; some c in all
			a + b + c == 0
		}`))).Err()).To(MatchError(ContainSubstring("it did not finish within")))
	})

	It("does not pass when it is interrupted", func(ctx context.Context) {
		ctx, cancel := context.WithCancel(ctx)
		cancel()
		Expect(authoring.Test(ctx, tests("test_a if false"))).Error().To(HaveOccurred())
	})

	DescribeTable("refuses the built-ins that rules may not use",
		func(ctx context.Context, body string) {
			Expect(authoring.Test(ctx, tests("test_a if { "+body+" }"))).Error().To(
				MatchError(ContainSubstring("a_test.rego:2")))
		},
		Entry(nil, `http.send({})`),
		Entry(nil, `opa.runtime()`),
		Entry(nil, `json.verify_schema({})`),
		Entry(nil, `count({}) with count as http.send`),
	)

	It("does not run what is inside print, unless the tests are one's own", func(ctx context.Context) {
		src := tests(`test_a if print(data.size)`)
		Expect(authoring.Test(ctx, src)).To(ConsistOf(HaveField("Output", "")))
		Expect(authoring.Tests{Print: true}.Run(ctx, src)).To(ConsistOf(HaveField("Output", "2\n")))
	})
})

var _ = Describe("The starter folder", func() {
	var dir string
	var src bundle.Source
	BeforeEach(func() {
		dir = filepath.Join(GinkgoT().TempDir(), "policy")
		must(authoring.Init(dir))
		src = must(bundle.ReadDir(dir))
	})

	It("is formatted as stock OPA formats it, and passes its tests there", func(ctx context.Context) {
		for _, name := range src.Modules() {
			Expect(string(must(format.Source(name, src[name])))).To(Equal(string(src[name])))
		}
		Expect(tester.Run(ctx, filepath.Join(dir, "halofy"))).To(And(HaveLen(2), HaveEach(Satisfy((*tester.Result).Pass))))
	})

	It("shows every setting of the default policy, in a line that works once its # is gone", func(ctx context.Context) {
		for _, name := range must(fs.Glob(rego.Default, "halofy/*/settings.rego")) {
			defaults := must(rego.Default.ReadFile(name))
			for _, setting := range regexp.MustCompile(`(?m)^default (\w+)`).FindAllSubmatch(defaults, -1) {
				Expect(string(src[name])).To(ContainSubstring("\n# %s := ", setting[1]))
			}
			src[name] = regexp.MustCompile(`(?m)^# (\w+ := )`).ReplaceAll(src[name], []byte("$1"))
		}
		Expect(policy.Check(ctx, src)).To(Succeed())
	})

	It("is not written at all where one of its files is in the way", func() {
		mine := filepath.Join(dir, "halofy", "tool", "terraform_test.rego")
		Expect(os.RemoveAll(filepath.Join(dir, ".regal"))).To(Succeed())
		Expect(os.WriteFile(mine, []byte("mine"), 0o600)).To(Succeed())
		Expect(authoring.Init(dir)).Error().To(MatchError(ContainSubstring("nothing was written")))
		Expect(filepath.Join(dir, ".regal")).NotTo(BeADirectory())
		Expect(strings.TrimSpace(string(must(os.ReadFile(mine))))).To(Equal("mine"))
	})
})
