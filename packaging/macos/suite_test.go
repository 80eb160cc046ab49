//go:build native

package macos_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/packaging/compile"
	"halofy-agent/packaging/macos"
	"halofy-agent/packaging/tool"
	"halofy-agent/specs/sandbox"
)

func TestMain(m *testing.M) {
	sandbox.Enter()
	os.Exit(m.Run())
}

func TestMacOS(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "macos")
}

// What the suite builds once.
var (
	options macos.Options
	pkg     string // without certificates
	opened  string // its folder, as unpack makes it
)

var _ = BeforeSuite(func(ctx context.Context) {
	Expect(tool.Needs{
		"7zz": "7zip", "bsdtar": "libarchive-tools", "llvm-lipo-14": "llvm-14",
		"openssl": "openssl", "python3": "python3", "shellcheck": "shellcheck",
	}.Check()).To(Succeed())
	options = macos.Options{
		Version: "1.2.3", Programs: map[string]string{}, Share: GinkgoT().TempDir(), Out: GinkgoT().TempDir(),
		Epoch: time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC),
	}
	// They are never run. This compiles faster, and is what "make lint" has left in the cache.
	GinkgoT().Setenv("GOFLAGS", "'-gcflags=all=-N -l -dwarf=false'")
	for _, arch := range []string{"amd64", "arm64"} {
		dir := GinkgoT().TempDir()
		Expect(compile.Programs(ctx, "darwin", arch, options.Version, dir, "halofy-agent", "halofy-hook")).To(Succeed())
		options.Programs[arch] = dir
	}
	sh(options.Share, `umask 077; mkdir -p man/man1 completions/zsh
		touch man/man1/halofy-agent.1 completions/zsh/_halofy-agent`)
	pkg = must(macos.Build(ctx, options))
	opened = unpack(pkg)
})

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}

func try(dir, script string, args ...string) sandbox.Result {
	GinkgoHelper()
	return must(sandbox.Root().Run(sandbox.Command{Args: append([]string{"sh", "-ec", script, "sh"}, args...), Dir: dir}))
}

func sh(dir, script string, args ...string) string {
	GinkgoHelper()
	result := try(dir, script, args...)
	Expect(result.Exit).To(BeZero(), "%s\n%s%s", script, result.Stdout, result.Stderr)
	return strings.TrimSpace(result.Stdout)
}

// unpack returns a folder with a package's own files, its payload in root/ and its scripts in scripts/.
func unpack(file string) string {
	GinkgoHelper()
	dir := GinkgoT().TempDir()
	sh(dir, `7zz x -txar "$1"; mkdir root scripts
		bsdtar -xpf halofy-agent.pkg/Payload -C root; bsdtar -xpf halofy-agent.pkg/Scripts -C scripts`, file)
	return dir
}

// signature checks one half of a program, which it leaves in dir as "half".
func signature(dir, program, arch string) string {
	GinkgoHelper()
	return sh(dir, `llvm-lipo-14 root/Library/Halofy/bin/"$1" -thin "$2" -output half; python3 "$3" half`,
		program, arch, must(filepath.Abs("testdata/signature.py")))
}
