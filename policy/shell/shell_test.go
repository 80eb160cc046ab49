package shell_test

import (
	_ "embed"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/policy/shell"
)

func TestShell(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "shell")
}

//go:embed testdata/spellings.txt
var spellingsFile string

func spellings(heading string) (scripts []string) {
	_, section, _ := strings.Cut(strings.ReplaceAll(spellingsFile, "\r", ""), "\n["+heading+"]\n")
	section, _, _ = strings.Cut(section, "\n\n")
	for line := range strings.SplitSeq(strings.TrimSpace(section), "\n") {
		scripts = append(scripts, strings.ReplaceAll(line, "⏎", "\n"))
	}
	return scripts
}

func destroys(c shell.Command) bool {
	return c.Argv[0] == "terraform" && slices.Contains(c.Argv, "destroy")
}
func dynamic(c shell.Command) bool { return c.Dynamic }

var _ = Describe("A rule about one command", func() {
	for _, script := range spellings("runs") {
		It("sees it in "+script, func() {
			Expect(shell.Parse(script, "").Commands).To(ContainElement(Satisfy(destroys)))
		})
	}
	for _, script := range spellings("harmless") {
		It("leaves alone "+script, func() {
			parsed := shell.Parse(script, "")
			Expect(parsed.Unparsed).To(BeFalse())
			Expect(parsed.Commands).NotTo(ContainElement(Or(Satisfy(destroys), Satisfy(dynamic))))
		})
	}
	for _, script := range spellings("dynamic") {
		It("is told that it cannot know "+script, func() {
			Expect(shell.Parse(script, "").Commands).To(ContainElement(Satisfy(dynamic)))
		})
	}
})

func words(text string) []string { return strings.Split(text, " ") }

var _ = DescribeTable("The last command",
	func(script, field string, want any) {
		parsed := shell.Parse(script, "")
		Expect(parsed.Unparsed).To(BeFalse())
		Expect(parsed.Commands[len(parsed.Commands)-1]).To(HaveField(field, Equal(want)))
	},
	func(script, field string, _ any) string { return field + " of " + script },
	Entry(nil, `/bin/rm x`, "Path", "/bin/rm"),
	Entry(nil, `rm ~/a $HOME/b "${HOME}" *.go`, "Argv", words("rm ~/a ~/b ~ *.go")),
	Entry(nil, `rm "" "a\b" $X/y $(pwd)`, "Argv", []string{"rm", "", `a\b`, "$X/y", "$(pwd)"}),
	Entry(nil, `rm $X`, "Unresolved", true),
	Entry(nil, `rm $X`, "Dynamic", false),
	Entry(nil, `X=1; rm $X`, "Unresolved", false),
	Entry(nil, `i=0; ((i++)); rm $i`, "Unresolved", true),
	Entry(nil, `ls | xargs rm`, "Unresolved", true),
	Entry(nil, "\ufeffls a\r\nls b\r\n", "Argv", words("ls b")),
	Entry(nil, `sudo env -S 'bash -c ls'`, "Via", words("sudo env bash")),
	Entry(nil, `docker exec box ls`, "Via", []string{"docker exec"}),
	Entry(nil, `A=1 env B=2 ls`, "Env", words("A=1 B=2")),
	Entry(nil, `export A=1`, "Env", words("A=1")),
	Entry(nil, `sort <in >out 2>&1 2>>log`, "Reads", words("in")),
	Entry(nil, `sort <in >out 2>&1 2>>log`, "Writes", words("out log")),
	Entry(nil, `{ a; b; } &> ~/out`, "Writes", words("~/out")),
	Entry(nil, `> out`, "Argv", words(":")),
	Entry(nil, `(cd a; ls) > out`, "Dir", "a"),
	Entry(nil, `sh -c 'cd a; ls' > out`, "Dir", "a"),
	Entry(nil, `env -C a ls > out`, "Dir", ""),
	Entry(nil, `cd ~/a && cd ../b && ls`, "Dir", "~/b"),
	Entry(nil, `cd a; cd /etc; ls`, "Dir", "/etc"),
	Entry(nil, `cd; ls`, "Dir", "~"),
	Entry(nil, `cd a; pushd b; popd; ls`, "Dir", "a"),
	Entry(nil, `(cd a); cd b | cat; ls`, "Dir", ""),
	Entry(nil, `cd a; ssh build ls`, "Dir", ""),
	Entry(nil, `cd "$X"; ls`, "Unresolved", true),
)

func lines(parsed shell.Script) (all []string) {
	for _, c := range parsed.Commands {
		all = append(all, strings.Join(c.Argv, " "))
	}
	return all
}

var _ = DescribeTable("The list of commands",
	func(dialect, script string, unparsed bool, want ...string) {
		parsed := shell.Parse(script, dialect)
		Expect(lines(parsed)).To(Equal(want))
		Expect(parsed.Unparsed).To(Equal(unparsed))
	},
	Entry("drops a mere wrapper", "", `sudo nice ls`, false, "ls"),
	Entry("keeps a wrapper that runs nothing", "", `env | sort`, false, "env", "sort"),
	Entry("keeps a tool that does more than wrap", "", `ssh build ls`, false, "ssh build ls", "ls"),
	Entry("ends at a syntax error", "", "ls\nfi\npwd", true, "ls"),
	Entry("reads plain PowerShell", "powershell", `& 'C:\My Tools\Terraform.exe' destroy; Get-Item $HOME\a | Out-Null # x`,
		false, "terraform destroy", `get-item ~\a`, "out-null"),
	Entry("marks other PowerShell", "powershell", `if ($x) { terraform destroy }`, true, "$x", "terraform destroy"),
	Entry("leaves PowerShell's strings alone", "powershell", `echo "a; b" 2>&1`, false, "echo a; b"),
	Entry("reads plain cmd", "cmd", "@echo off\r\nrem x\r\nterra^form destroy && NPM.cmd test > out", false,
		"echo off", "terraform destroy", "npm test"),
	Entry("marks other cmd", "cmd", `if exist a del a & dir`, true, "dir"),
)
