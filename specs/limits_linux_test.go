package specs_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/specs/rig"
)

const (
	// memoryCap is what each program may have, and vast is an input that does not fit in that.
	memoryCap = 512 << 20
	vast      = 600 << 20
)

// capped returns the programs, each behind a script that has the kernel hold it and its children to some memory.
func capped(bytes int) rig.Programs {
	GinkgoHelper()
	if os.Getenv(rig.RaceReports) != "" {
		Skip("the race detector needs more memory than the cap")
	}
	dir := rig.Programs(shortTempDir())
	for _, name := range []string{"halofy-agent", "halofy-hook", "halofy-server", "halofyctl"} {
		script := fmt.Sprintf("#!/bin/sh\nulimit -d %d\nGOMAXPROCS=2 exec %s \"$@\"\n", bytes>>10, programs.Path(name))
		Expect(os.WriteFile(dir.Path(name), []byte(script), 0o700)).To(Succeed())
	}
	return dir
}

// newCappedWorld is signed in, and has its programs under the cap.
func newCappedWorld() world {
	GinkgoHelper()
	dir, within := shortTempDir(), capped(memoryCap)
	w := world{&rig.Server{Programs: within, Dir: filepath.Join(dir, "server")}, &rig.Device{Programs: within, Dir: dir}}
	DeferCleanup(w.server.Stop)
	DeferCleanup(w.Kill)
	Expect(w.server.Start()).To(Succeed())
	Expect(w.Start()).To(Succeed())
	Expect(w.Login(w.server, alice, "all")).To(Succeed())
	return w
}

// stated returns a limit, after making sure that docs/limits.md has it in the row of an input.
func stated(input, limit string) string {
	GinkgoHelper()
	_, row, found := strings.Cut(read("../docs/limits.md"), "\n| "+input)
	Expect(found).To(BeTrue(), "docs/limits.md has no row for %s", input)
	Expect(strings.Split(row, "|")[1]).To(MatchRegexp(`(^|[^\d,])` + limit))
	return strings.ReplaceAll(limit, ",", "")
}

// makeVast makes a file longer than the cap. It takes no room on the disk.
func makeVast(path string) {
	GinkgoHelper()
	write(path, "")
	Expect(os.Truncate(path, vast)).To(Succeed())
}

// swelling is a few lines of YAML that stand for billions of values.
func swelling() string {
	text := "a0: &a0 [x]\n"
	for i := range 12 {
		text += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d,", i), 9))
	}
	return text
}

// numbered repeats a line, in which %d is its number.
func numbered(count int, line string) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, line, i)
	}
	return text.String()
}

// shell runs a line with the programs in its PATH, as the device's account and the server's administrator.
func (w world) shell(dir, line string) (printed string, exit int) {
	cmd := exec.Command("/bin/sh", "-c", line)
	cmd.Dir, cmd.Env = dir, append(w.Env(), "PATH="+string(w.Programs)+":/usr/bin:/bin", "HALOFY_SERVER="+w.server.URL,
		"HALOFY_TOKEN="+read(filepath.Join(w.server.Data(), "admin.token")))
	out, _ := cmd.CombinedOutput()
	return string(out[:min(len(out), 4096)]), cmd.ProcessState.ExitCode()
}

var _ = Describe("Under a memory cap, a file past its stated limit is refused", Ordered, ContinueOnFailure, func() {
	var w world
	BeforeAll(func() { w = newCappedWorld() })

	It("and the cap is real", func() {
		starved := world{w.server, &rig.Device{Programs: capped(16 << 20), Dir: w.Dir}}
		printed, exit := starved.shell(w.Dir, "halofyctl prices refresh --from /dev/zero")
		Expect(exit).NotTo(BeZero())
		Expect(printed).NotTo(ContainSubstring("over the limit"))
	})

	DescribeTable("when it has no end", func(input, limit, command string) {
		printed, exit := w.shell(shortTempDir(), strings.ReplaceAll(command, "FILE", "/dev/zero"))
		Expect(printed).To(ContainSubstring(stated(input, limit)))
		Expect(exit).To(Equal(1), printed)
	},
		EntryDescription("%[3]s"),
		Entry(nil, "A token", "1 MiB", "halofyctl teams list --token-file FILE"),
		Entry(nil, "A token", "1 MiB", "halofyctl deploy linux out --url https://a.example.com --enroll-token-file FILE"),
		Entry(nil, "A token", "1 MiB", "halofyctl sinks otlp siem http://127.0.0.1:1 --headers-file FILE"),
		Entry(nil, "A token", "1 MiB", "halofyctl erasures verify FILE --key none"),
		Entry(nil, "A token", "1 MiB", "halofy-server serve --data . --listen 127.0.0.1:0 --oidc-issuer http://127.0.0.1:1 "+
			"--oidc-client-id a --oidc-domain example.com --oidc-client-secret-file FILE"),
		Entry(nil, "A PEM file", "4 MiB", "halofyctl teams list --ca-file FILE"),
		Entry(nil, "A PEM file", "4 MiB", "halofy-server serve --data . --tls-cert FILE --tls-key FILE"),
		Entry(nil, "A review's evidence", "64 KiB", "halofyctl hosts approve FILE"),
		Entry(nil, "A price list", "64 MiB", "halofyctl prices refresh --from FILE"),
		Entry(nil, "A payload for", "14 MiB", "halofyctl policy init . && halofyctl policy eval . --host codex --hook FILE"),
		Entry(nil, "A payload for", "14 MiB", "halofyctl policy init . && halofyctl policy replay . --events FILE"),
	)

	const (
		check    = "halofyctl policy check ."
		skills   = "halofyctl skills publish . --team acme"
		settings = "HALOFY_AGENT_HOME=$PWD halofy-agent explain config"
		claude   = "CLAUDE_CONFIG_DIR=$PWD halofy-agent install claude-code"
		codex    = "CODEX_HOME=$PWD halofy-agent install codex"
		hermes   = "HERMES_HOME=$PWD halofy-agent install hermes"
	)
	times := strings.Repeat
	text := func(text func() string) func(string) { return func(path string) { write(path, text()) } }
	repeated := func(before, part string, count int, after string) func(string) {
		return text(func() string { return before + times(part, count) + after })
	}
	keys := func(count int, line string) func(string) { return text(func() string { return numbered(count, line) }) }

	DescribeTable("when it is in a folder", func(input, limit, name string, create func(string), command string) {
		dir := shortTempDir()
		create(filepath.Join(dir, name))
		printed, exit := w.shell(dir, command)
		Expect(printed).To(ContainSubstring(stated(input, limit)))
		Expect(exit).To(Equal(1), printed)
	},
		EntryDescription("%[3]s, over %[2]s"),
		Entry(nil, "`agent.yaml`", "64 KiB", "agent.yaml", makeVast, settings),
		Entry(nil, "`agent.yaml`", "100 deep", "agent.yaml", repeated("server: ", "[", 60_000, ""), settings),
		Entry(nil, "`agent.yaml`", "100 deep", "agent.yaml", repeated("server:\n", "- ", 30_000, "a"), settings),
		Entry(nil, "`agent.yaml`", "16 aliases", "agent.yaml", text(swelling), settings),
		Entry(nil, "A layer of policy", "4 MiB", "a.rego", makeVast, check),
		Entry(nil, "A layer of policy", "16 folders", times("a/", 17)+"a.rego", repeated("package a", "", 0, ""), check),
		Entry(nil, "One rule", "3,000", "a.rego", repeated("package halofy.tool\nx := 1", "+1", 20_000, ""), check),
		Entry(nil, "`data.yaml`", "20,000 keys", "data.yaml", keys(100_000, "key%d: 1\n"), check),
		Entry(nil, "`data.yaml`", "32 MiB", "data.yaml", text(func() string {
			return "a: &a " + times("x", 2<<20) + "\nb: [" + times("*a,", 900) + "]"
		}), check),
		Entry(nil, "A folder of content", "16 MiB", "a.md", makeVast, "halofyctl knowledge publish . --team acme"),
		Entry(nil, "A folder of content", "16 MiB", "SKILL.md", makeVast, skills),
		Entry(nil, "The header of", "8 KiB", "SKILL.md", repeated("---\nname: ", "a", 1<<20, "\n---\n"), skills),
		Entry(nil, "The header of", "16 aliases", "SKILL.md", text(func() string {
			return "---\n" + swelling() + "name: *a12\n---\nText.\n"
		}), skills),
		Entry(nil, "A host's settings", "16 MiB", "settings.json", makeVast, claude),
		Entry(nil, "Values in", "500,000", "settings.json", repeated(`{"a":[`, "1,", 7<<20, "1]}"), claude),
		Entry(nil, "Values in", "256 deep", "settings.json", repeated(`{"a":`+times("[", 9000), "]", 9000, "}"), claude),
		Entry(nil, "Values in", "500,000", "config.toml", repeated("a", ".a", 4<<20, "=1"), codex),
		Entry(nil, "A host's TOML", "50,000", "config.toml", keys(400_000, "key%d=1\n"), codex),
		Entry(nil, "A host's YAML", "20,000 lines", "config.yaml", keys(90_000, "k%d: 1\n"), hermes),
		Entry(nil, "A host's YAML", "524,288", "config.yaml", text(func() string {
			return "a: &a " + times("x", 500_000) + "\nb: [" + times("*a,", 9000) + "]"
		}), hermes),
	)

	It("when it is no backup", func() {
		dir := shortTempDir()
		write(filepath.Join(dir, "master.key"), read(filepath.Join(w.server.Data(), "master.key")))
		Expect(fmt.Sprint(w.shell(dir, "halofy-server restore /dev/zero --data ."))).
			To(ContainSubstring("is not a file that"))
	})
})
