//go:build native

package macos_test

import (
	"context"
	"encoding/xml"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/packaging/macos"
	"halofy-agent/packaging/mdm"
)

var _ = Describe("The package", func() {
	It("is a product archive for both architectures, that keeps the system's folders as they are", func() {
		Expect(filepath.Base(pkg)).To(Equal("halofy-agent_1.2.3_universal.pkg"))
		Expect(must(os.Stat(pkg)).Mode()).To(Equal(fs.FileMode(0o644)))
		for file, parts := range map[string][]string{
			"Distribution": {`<product id="dev.halofy.agent" version="1.2.3"`, `"x86_64,arm64"`, `<os-version min="12.0"`},
			"halofy-agent.pkg/PackageInfo": {
				`identifier="dev.halofy.agent"`, `auth="root"`, `overwrite-permissions="false"`,
				`<postinstall file="./postinstall"`,
			},
		} {
			text := must(os.ReadFile(filepath.Join(opened, file)))
			Expect(xml.Unmarshal(text, new(struct{}))).To(Succeed())
			for _, part := range parts {
				Expect(string(text)).To(ContainSubstring(part))
			}
		}
	})

	It("holds these files, which only root can change", func() {
		listing := `bsdtar --numeric-owner -tvf halofy-agent.pkg/$1 | awk '{ print $1, $3 ":" $4, $NF }'`
		var files []string
		for line := range strings.Lines(sh(opened, listing, "Payload")) {
			if !strings.HasPrefix(line, "drwxr-xr-x 0:0 ") {
				files = append(files, strings.TrimSpace(line))
			}
		}
		Expect(files).To(ConsistOf(
			"-rwxr-xr-x 0:0 ./Library/Halofy/bin/halofy-agent",
			"-rwxr-xr-x 0:0 ."+mdm.HookPath(mdm.MacOS),
			"-rwxr-xr-x 0:0 ./Library/Halofy/uninstall",
			"-rw-r--r-- 0:0 ./Library/Halofy/launchd.sh",
			"-rw-r--r-- 0:0 ./Library/Halofy/share/man/man1/halofy-agent.1",
			"-rw-r--r-- 0:0 ./Library/Halofy/share/completions/zsh/_halofy-agent",
			"-rw-r--r-- 0:0 ./Library/LaunchDaemons/halofy-agent.plist",
			"-rw-r--r-- 0:0 ./Library/LaunchAgents/halofy-agent.companion.plist",
			"-rw-r--r-- 0:0 ./Library/LaunchAgents/halofy-agent.invite.plist",
			"-rw-r--r-- 0:0 ./private/etc/paths.d/halofy",
			"-rw-r--r-- 0:0 ./private/etc/manpaths.d/halofy",
		))
		Expect(sh(opened, listing, "Scripts")).To(MatchRegexp(`-rwxr-xr-x \S+ ./postinstall`))
		Expect(sh(opened, "cat root/private/etc/paths.d/halofy")).To(Equal(filepath.Dir(mdm.HookPath(mdm.MacOS))))
	})

	DescribeTable("has a job named after its file",
		func(folder, label, args, rest string) {
			const toJSON = "import json, plistlib, sys; print(json.dumps(plistlib.load(sys.stdin.buffer)))"
			Expect(sh(opened, `python3 -c "$1" <"$2"`, toJSON,
				filepath.Join("root/Library", folder, label+".plist"))).To(MatchJSON(fmt.Sprintf(
				`{"Label": %q, "ProgramArguments": ["/Library/Halofy/bin/halofy-agent", %s], "RunAtLoad": true %s}`,
				label, args, rest)))
		},
		EntryDescription("%[2]s"),
		Entry(nil, "LaunchDaemons", "halofy-agent", `"service", "run", "--log", "--machine"`,
			`, "KeepAlive": true, "ThrottleInterval": 2, "ProcessType": "Interactive"`),
		Entry(nil, "LaunchAgents", "halofy-agent.companion", `"companion"`, ""),
		Entry(nil, "LaunchAgents", "halofy-agent.invite", `"invite", "--desktop"`,
			`, "LimitLoadToSessionType": "Aqua", "StartInterval": 3600`),
	)

	It("has universal programs, signed ad hoc in both halves", func() {
		for _, name := range []string{"agent", "hook"} {
			Expect(sh(opened, "llvm-lipo-14 -archs root/Library/Halofy/bin/halofy-"+name)).To(Equal("x86_64 arm64"))
			for _, arch := range []string{"x86_64", "arm64"} {
				Expect(signature(opened, "halofy-"+name, arch)).
					To(MatchJSON(`{"identifier": "dev.halofy.` + name + `", "adhoc": true, "hardened": false}`))
			}
		}
	})

	It("comes out the same again", func(ctx context.Context) {
		again := options
		again.Out = GinkgoT().TempDir()
		sh(opened, `cmp "$1" "$2"`, pkg, must(macos.Build(ctx, again)))
	})

	It("is not built from the wrong programs", func(ctx context.Context) {
		wrong := options
		wrong.Out = GinkgoT().TempDir()
		wrong.Programs = map[string]string{"amd64": options.Programs["arm64"]}
		Expect(macos.Build(ctx, wrong)).Error().To(MatchError(ContainSubstring("amd64: it was compiled for CpuArm64")))
		wrong.Programs = nil
		Expect(macos.Build(ctx, wrong)).Error().To(MatchError(ContainSubstring("no folder is given for amd64")))
		Expect(os.ReadDir(wrong.Out)).To(BeEmpty())
	})

	It("is signed with the certificates that the environment names", func(ctx context.Context) {
		keys := GinkgoT().TempDir()
		sh(keys, `new() { openssl req -x509 -newkey rsa:2048 -nodes -days 2 "$@"; }
			new -subj /CN=Authority -keyout ca.key -out ca.pem
			for name in application installer; do
				new -subj "/OU=EXAMPLE123/CN=$name" -keyout $name.key -out $name.pem -CA ca.pem -CAkey ca.key \
					-addext basicConstraints=CA:FALSE -addext extendedKeyUsage=codeSigning
				openssl pkcs12 -export -in $name.pem -inkey $name.key -certfile ca.pem -passout pass:right -out $name.p12
			done`)
		GinkgoT().Setenv(macos.ApplicationVar, filepath.Join(keys, "application.p12"))
		GinkgoT().Setenv(macos.InstallerVar, filepath.Join(keys, "installer.p12"))
		GinkgoT().Setenv(macos.TimestampVar, "none")
		signed := options
		signed.Out = GinkgoT().TempDir()
		Expect(macos.Build(ctx, signed)).Error().To(MatchError(ContainSubstring(macos.PasswordVar)))

		GinkgoT().Setenv(macos.PasswordVar, "right")
		file := must(macos.Build(ctx, signed))
		dir := unpack(file)
		signerOf := func(cms, content string) string {
			return sh(dir, `openssl cms -verify -binary -inform DER -in "$1" -content "$2" -CAfile "$3/ca.pem" -purpose any \
				-signer signer.pem -out /dev/null; openssl x509 -in signer.pem -noout -subject`, cms, content, keys)
		}
		for _, name := range []string{"agent", "hook"} {
			for _, arch := range []string{"x86_64", "arm64"} {
				Expect(signature(dir, "halofy-"+name, arch)).
					To(MatchJSON(`{"identifier": "dev.halofy.` + name + `", "adhoc": false, "hardened": true}`))
				Expect(signerOf("half.cms", "half.directory")).To(HaveSuffix("application"))
			}
		}
		sh(dir, `python3 "$1" "$2"; openssl pkeyutl -verify -certin -inkey "$3/installer.pem" -pkeyopt digest:sha256 \
			-in checksum -sigfile signature`, must(filepath.Abs("testdata/xar.py")), file, keys)
		Expect(signerOf("x-signature", "checksum")).To(HaveSuffix("installer"))
	})
})
