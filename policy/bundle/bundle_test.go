package bundle_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	opa "github.com/open-policy-agent/opa/v1/bundle"

	"halofy-agent/policy/bundle"
)

func TestBundle(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Bundle")
}

const rule = "package halofy.tool\n\ndeny contains \"No.\"\n"

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}

func based(src bundle.Source) bundle.Release { return bundle.Release{Base: bundle.Layer{Source: src}} }

func folder(files map[string]string) string {
	dir := GinkgoT().TempDir()
	for name, text := range files {
		Expect(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700)).To(Succeed())
		Expect(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)).To(Succeed())
	}
	return dir
}

// repack returns an archive with one file replaced or added, or for "", removed.
func repack(archive []byte, name, text string) []byte {
	files := map[string]string{}
	in := tar.NewReader(must(gzip.NewReader(bytes.NewReader(archive))))
	for header, err := in.Next(); err == nil; header, err = in.Next() {
		files[header.Name] = string(must(io.ReadAll(in)))
	}
	if files["/"+name] = text; text == "" {
		delete(files, "/"+name)
	}
	var packed bytes.Buffer
	zip := gzip.NewWriter(&packed)
	out := tar.NewWriter(zip)
	for name, text := range files {
		Expect(out.WriteHeader(&tar.Header{Name: name, Size: int64(len(text))})).To(Succeed())
		must(io.WriteString(out, text))
	}
	Expect(out.Close()).To(Succeed())
	Expect(zip.Close()).To(Succeed())
	return packed.Bytes()
}

var _ = Describe("ReadDir", func() {
	It("reads rules and data as people save them, and nothing else", func() {
		Expect(bundle.ReadDir(folder(map[string]string{
			"a.rego":         "\ufeff" + strings.ReplaceAll(rule, "\n", "\r\n"),
			"team/B.REGO":    rule,
			"team/Data.YAML": "\xff\xfea\x00:\x00",
			"README.md":      "words",
			".draft.rego":    "half",
			".git/x.rego":    "half",
		}))).To(Equal(bundle.Source{"a.rego": []byte(rule), "team/B.rego": []byte(rule), "team/data.yaml": []byte("a:")}))
	})

	It("ends a line at a lone CR, where OPA would take all that follows for the comment", func() {
		Expect(bundle.ReadDir(folder(map[string]string{"a.rego": "package a\r# Why.\rb := 1\r"}))).
			To(Equal(bundle.Source{"a.rego": []byte("package a\n# Why.\nb := 1\n")}))
	})

	It("follows a link to a folder, but not for ever", func() {
		dir := folder(nil)
		if err := os.Symlink(folder(map[string]string{"a.rego": rule}), filepath.Join(dir, "shared")); err != nil {
			Skip("this account cannot make links")
		}
		Expect(bundle.ReadDir(dir)).To(HaveKey("shared/a.rego"))
		Expect(os.Symlink(dir, filepath.Join(dir, "loop"))).To(Succeed())
		Expect(bundle.ReadDir(dir)).Error().To(MatchError(ContainSubstring("loops")))
	})

	DescribeTable("says what is wrong", func(files map[string]string, below, cause string) {
		Expect(bundle.ReadDir(filepath.Join(folder(files), below))).Error().To(MatchError(ContainSubstring(cause)))
	},
		Entry("a missing folder", nil, "missing", "cannot read the policy folder"),
		Entry("a file for a folder", map[string]string{"a.rego": rule}, "a.rego", "name a folder"),
		Entry("no policy", map[string]string{"a.txt": rule}, "", "nothing to publish"),
		Entry("another encoding", map[string]string{"a.rego": "# caf\xe9"}, "", "a.rego is not UTF-8"),
		Entry("too much", map[string]string{"a.rego": strings.Repeat("#", bundle.MaxBytes+1)}, "", "over its limit"),
	)
})

var _ = Describe("Data", func() {
	It("puts each file where its folder says", func() {
		src := bundle.Source{
			"data.json": []byte(`{"a": {"x": 1}}`), "a/b/data.yaml": []byte("[y1]"), "c/data.yml": []byte("# empty"),
		}
		Expect(json.Marshal(must(src.Data()))).To(MatchJSON(`{"a": {"x": 1, "b": ["y1"]}}`))
	})

	It("names the file that clashes or does not parse", func() {
		src := bundle.Source{"data.json": []byte(`{"a": 1}`), "data.yaml": []byte("a: 2")}
		Expect(src.Data()).Error().To(MatchError(HavePrefix("data.yaml: data.a ")))
		src["data.json"] = []byte(`{"a": `)
		Expect(src.Data()).Error().To(MatchError(HavePrefix("data.json: ")))
	})

	It("says how to mend a tab or a bare pattern in YAML", func() {
		for text, remedy := range map[string]string{"a:\n\t- b\n": "with spaces", "a:\n  - *.pem\n": "quote a value"} {
			Expect(bundle.Source{"data.yaml": []byte(text)}.Data()).Error().
				To(MatchError(And(ContainSubstring("line 2"), ContainSubstring(remedy))))
		}
	})
})

var _ = Describe("A bundle", func() {
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	public := key.Public().(ed25519.PublicKey)
	src := bundle.Source{"équipe/a.rego": []byte(rule), "data.yaml": []byte("# kept\nservers: [a]\n")}
	release := bundle.Release{
		Base:     bundle.Layer{Source: src, Audit: true},
		Stage:    &bundle.Stage{Layer: bundle.Layer{Source: src}, Teams: []string{"acme/eng"}, Percent: 5},
		Teams:    map[string]bundle.Layer{"acme/équipe": {Source: src, Audit: true}},
		Switches: []bundle.Switch{{Name: "adapter:codex", Team: "acme"}},
	}
	var archive []byte
	BeforeEach(func() { archive = must(bundle.Build(release, 42, key)) })

	It("gives back the same release and revision", func() {
		opened, revision, err := bundle.Open(archive, public)
		Expect(err).NotTo(HaveOccurred())
		Expect(opened).To(Equal(release))
		Expect(revision).To(BeEquivalentTo(42))
	})

	It("may be empty, to go back to the default policy", func() {
		opened, _, err := bundle.Open(must(bundle.Build(bundle.Release{}, 1, key)), public)
		Expect(opened, err).To(BeZero())
	})

	It("opens at the limits", func() {
		full := bundle.Source{}
		for len(full) < bundle.MaxFiles {
			name := strings.Repeat("<", 490) + string(rune('一'+len(full))) + ".rego"
			full[name] = bytes.Repeat([]byte("#"), bundle.MaxBytes/bundle.MaxFiles)
		}
		largest := based(full)
		largest.Stage = &bundle.Stage{Layer: largest.Base, Percent: 1}
		opened, _, err := bundle.Open(must(bundle.Build(largest, 1, key)), public)
		Expect(opened.Stage.Source, err).To(HaveLen(bundle.MaxFiles))

		largest.Teams = map[string]bundle.Layer{"acme": {Source: src}}
		Expect(bundle.Build(largest, 1, key)).Error().To(MatchError(ContainSubstring("in all its layers")))
	})

	It("is verified and read by stock OPA", func() {
		text := pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: must(x509.MarshalPKIXPublicKey(public))})
		keys := map[string]*opa.KeyConfig{"halofy": {Key: string(text), Algorithm: "EdDSA"}}
		read := must(opa.NewReader(bytes.NewReader(archive)).
			WithBundleVerificationConfig(opa.NewVerificationConfig(keys, "halofy", "", nil)).Read())
		Expect(read.Manifest.Revision).To(Equal("42"))
		Expect(read.Modules).To(HaveLen(1))
		Expect(read.Data).To(HaveKey("servers"))
	})

	DescribeTable("is refused", func(name, text, cause string) {
		Expect(bundle.Open(repack(archive, name, text), public)).Error().To(MatchError(ContainSubstring(cause)))
	},
		Entry("with a changed rule", "équipe/a.rego", "package x", "digest mismatch"),
		Entry("with changed data", "data.yaml", "servers: [b]", "digest mismatch"),
		Entry("with another revision", ".manifest", `{"revision": "43"}`, "digest mismatch"),
		Entry("with other switches", ".release", `{"switches": [{"name": "gate:tool"}]}`, "digest mismatch"),
		Entry("without its other layers", ".release", "", "lacks"),
		Entry("with a file added", "b.rego", rule, "not included"),
		Entry("with a file removed", "équipe/a.rego", "", "lacks"),
		Entry("without its signature", ".signatures.json", "", "missing"),
		Entry("when it unpacks to too much", "b.rego", strings.Repeat("#", bundle.MaxArchive), "over its limit"),
	)

	It("is refused under another key, or none, or when cut short", func() {
		other := ed25519.NewKeyFromSeed(bytes.Repeat([]byte{1}, ed25519.SeedSize)).Public().(ed25519.PublicKey)
		Expect(bundle.Open(archive, other)).Error().To(MatchError(ContainSubstring("does not verify")))
		Expect(bundle.Open(archive, nil)).Error().To(MatchError(ContainSubstring("does not verify")))
		Expect(bundle.Open(archive[:len(archive)-9], public)).Error().To(MatchError(ContainSubstring("cannot be read")))
	})

	DescribeTable("is not built with a file named", func(name string) {
		Expect(bundle.Build(based(bundle.Source{name: []byte("{}")}), 1, key)).
			Error().To(MatchError(ContainSubstring(name)))
	}, Entry(nil, "../a.rego"), Entry(nil, "/a.rego"), Entry(nil, ".manifest"), Entry(nil, "patch.json"))
})

var _ = DescribeTable("A release is refused", func(release bundle.Release, cause string) {
	Expect(release.Validate()).To(MatchError(ContainSubstring(cause)))
},
	Entry("with an unknown switch", bundle.Release{Switches: []bundle.Switch{{Name: "gate:floor"}}}, "gate:tool"),
	Entry("with a switch for no host", bundle.Release{Switches: []bundle.Switch{{Name: "adapter:"}}}, "not a switch"),
	Entry("with a switch for no team",
		bundle.Release{Switches: []bundle.Switch{{Name: "gate:tool", Team: "acme/"}}}, "not a team"),
	Entry("with a team in capitals", bundle.Release{Teams: map[string]bundle.Layer{"Acme": {}}}, "lower case"),
	Entry("with a layer for no team", bundle.Release{Teams: map[string]bundle.Layer{"": {}}}, "not a team"),
	Entry("with a stray file in a layer",
		bundle.Release{Teams: map[string]bundle.Layer{"acme": {Source: bundle.Source{"a.txt": nil}}}}, "of acme: a.txt"),
	Entry("with too high a percentage", bundle.Release{Stage: &bundle.Stage{Percent: 101}}, "101 percent"),
	Entry("with a stage for no one", bundle.Release{Stage: &bundle.Stage{}}, "no one"),
	Entry("with too many switches", bundle.Release{Switches: make([]bundle.Switch, bundle.MaxSwitches+1)}, "limit"),
)
