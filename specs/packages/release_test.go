//go:build native

package packages_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("A release", func() {
	It("has checksums that hold", func() {
		Expect(succeed(shell(dist, "sha256sum --check --strict SHA256SUMS"))).To(And(
			ContainSubstring(deb("halofy-agent", newer)), ContainSubstring(deb("halofy-server", newer)),
			ContainSubstring(rpm(newer))))
	})

	It("is the same, byte for byte, when built later, elsewhere and under another umask", func() {
		again := GinkgoT().TempDir()
		cmd := build(again, "-version", "v"+newer, "-formats", "Server, rpm,deb")
		cmd.Path = "/bin/sh"
		cmd.Args = append([]string{"sh", "-c", `umask 077; TZ=Asia/Tokyo exec "$@"`, "sh"}, cmd.Args...)
		succeed(cmd)
		succeed(exec.Command("diff", packaged("SHA256SUMS"), filepath.Join(again, "SHA256SUMS")))
	})

	It("has debs in which lintian finds no error and no warning that they do not explain", func() {
		succeed(shell(dist, "lintian --allow-root --fail-on error,warning "+deb("halofy-*", newer)))
	})

	It("has scripts that are plain POSIX shell", func() {
		dir := GinkgoT().TempDir()
		for _, name := range []string{"halofy-agent", "halofy-server"} {
			succeed(exec.Command("dpkg-deb", "--control", packaged(deb(name, newer)), filepath.Join(dir, name)))
		}
		succeed(shell(dir, "shellcheck */p*"))
	})

	It("has man pages and completions that work, and the libraries' licences", func() {
		root := GinkgoT().TempDir()
		succeed(exec.Command("dpkg-deb", "--extract", packaged(deb("halofy-agent", newer)), root))
		Expect(succeed(shell(root, "man --local-file usr/share/man/man1/halofy-agent-login.1.gz"))).
			To(ContainSubstring("--consent"))
		Expect(succeed(shell(root, ". usr/share/bash-completion/completions/halofy-agent; complete -p halofy-agent"))).
			To(HavePrefix("complete"))
		Expect(succeed(shell(root, "zcat usr/share/doc/halofy-agent/THIRD-PARTY-NOTICES.gz"))).
			To(MatchRegexp(`===== github.com/spf13/cobra \S+ =====\s+Apache License`))
	})

	It("has a bill of materials that says which program holds what", func() {
		var bill struct {
			BOMFormat    string
			Dependencies []struct {
				Ref       string
				DependsOn []string
			}
		}
		text, err := os.ReadFile(packaged("halofy-" + newer + ".cdx.json"))
		Expect(err).NotTo(HaveOccurred())
		Expect(json.Unmarshal(text, &bill)).To(Succeed())
		uses := map[string][]string{}
		for _, d := range bill.Dependencies {
			uses[strings.TrimSuffix(d.Ref, "/linux/"+runtime.GOARCH)] = d.DependsOn
		}
		opa := ContainElement(HavePrefix("pkg:golang/github.com/open-policy-agent/opa@v1."))
		Expect(bill.BOMFormat).To(Equal("CycloneDX"))
		Expect(uses["halofy"]).To(HaveLen(4))
		Expect(uses["halofy-agent"]).To(opa)
		Expect(uses["halofy-hook"]).To(And(ContainElement(HavePrefix("pkg:golang/stdlib@v1.")), Not(opa)))
	})

	It("is signed with the administrator's key, and fails the checks once changed", func() {
		dir := GinkgoT().TempDir()
		key := strings.TrimSpace(succeed(shell(dir, `
			gpg -q --batch --passphrase '' --quick-generate-key it@example.com rsa2048 sign 2>/dev/null
			gpg --with-colons --list-keys 2>/dev/null | awk -F: '$1 == "fpr" { print $10 }'`)))
		cmd := build(dir, "-version", newer, "-formats", "deb,rpm")
		cmd.Env = append(cmd.Env, "HALOFY_GPG_KEY=it@example.com")
		succeed(cmd)

		// From here on, only the public key that came with the release is trusted.
		id := key[len(key)-16:]
		succeed(shell(dir, fmt.Sprintf(`gpgconf --kill all; rm -r ~/.gnupg; mkdir -p {keys,policies}/%[1]s
			gpg --dearmor <signing-key.asc >keys/%[1]s/it.gpg; rpmkeys --dbpath "$PWD/db" --import signing-key.asc
			echo '<Policy xmlns="https://www.debian.org/debsig/1.0/"><Origin Name="IT" id="%[1]s"/>
				<Selection><Required Type="origin" File="it.gpg" id="%[1]s"/></Selection>
				<Verification><Required Type="origin" File="it.gpg" id="%[1]s"/></Verification>
			</Policy>' >policies/%[1]s/it.pol`, id)))
		for file, check := range map[string]string{
			"SHA256SUMS":               "gpgv --keyring ./keys/*/it.gpg SHA256SUMS.asc ",
			deb("halofy-agent", newer): "debsig-verify --policies-dir policies --keyrings-dir keys ",
			rpm(newer):                 `rpmkeys --dbpath "$PWD/db" --define '_pkgverify_level all' --checksig `,
		} {
			succeed(shell(dir, "sha256sum --check SHA256SUMS; "+check+file))
			succeed(shell(dir, "cp "+file+` changed
				printf changed | dd of=changed bs=1 conv=notrunc seek=$(($(stat -c %s changed) / 2))`))
			Expect(shell(dir, check+"changed").Run()).NotTo(Succeed(), file)
		}
	})

	DescribeTable("is refused before anything is compiled or written",
		func(env, args, cause string) {
			out := filepath.Join(GinkgoT().TempDir(), "dist")
			cmd := build(out, strings.Fields(args)...)
			cmd.Env = append(cmd.Env, strings.Fields(env)...)
			said, err := attempt(cmd)
			Expect(err).To(HaveOccurred())
			Expect(said).To(And(ContainSubstring(cause), Not(ContainSubstring("Building"))))
			Expect(out).NotTo(BeAnExistingFile())
		},
		Entry("without its tools", "PATH=/nowhere", "", "apt-get install dpkg msitools rpm wixl"),
		Entry("with a key that is not there", "HALOFY_GPG_KEY=nobody@example.com", "", "names no secret key"),
		Entry("with a version that does not sort", "", "-version latest", "such as 1.2.0"),
		Entry("in an unknown format", "", "-formats deb,snap", "some of deb,"),
		Entry("with a date for an epoch", "SOURCE_DATE_EPOCH=2027-01-01", "", "seconds since 1970"),
	)
})
