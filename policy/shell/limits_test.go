package shell_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/policy/shell"
)

func excessive() map[string]string {
	times := strings.Repeat
	return map[string]string{
		"size":          times("a", shell.MaxScript+1),
		"commands":      times("a;", shell.MaxCommands+1),
		"subshells":     times("( ", 100_000) + "a" + times(" )", 100_000),
		"substitutions": times("a $(", 5000) + times(")", 5000),
		"wrappers":      times("sudo ", 100_000) + "a",
		"evals":         times("eval ", 100_000) + "a",
		"braces":        "a " + times("{a,b}", 60),
		"sequence":      "a {1..999999999}",
		"doubling":      "a=xx;" + times("a=$a$a;", 60) + "b $a",
		"arrays":        "a=(x x);" + times(`a=("${a[@]}" "${a[@]}");`, 60),
		"loops":         times("for a in 1 2 3 4 5 6 7 8; do ", 30) + "b=1" + times("; done", 30),
		"folders":       times("cd "+times("a", 100)+";", 9000),
		"redirections":  "{ " + times("a;", 5000) + "}" + times(" >f", 100_000),
	}
}

var _ = Describe("Limits", func() {
	for name, script := range excessive() {
		It("marks a script with too much of this: "+name, func() {
			Expect(shell.Parse(script, "").Unparsed).To(BeTrue())
		})
	}

	It("takes long lists, large documents and recursion in its stride", func() {
		script := "f() { f; }; f; " + strings.Repeat("a && ", 2000) + "cat <<E\n" + strings.Repeat("text\n", 150_000) + "E"
		Expect(shell.Parse(script, "").Unparsed).To(BeFalse())
	})

	It("gives every command a program, whatever the text", func() {
		random := rand.New(rand.NewPCG(1, 2))
		scripts := append(spellings("runs"), spellings("dynamic")...)
		for range 20_000 {
			a, b := scripts[random.IntN(len(scripts))], scripts[random.IntN(len(scripts))]
			script := a[:random.IntN(len(a)+1)] + b[random.IntN(len(b)+1):]
			for _, c := range shell.Parse(script, []string{"", "", "cmd", "powershell"}[random.IntN(4)]).Commands {
				Expect(c.Argv).NotTo(BeEmpty(), script)
			}
		}
	})
})

func BenchmarkParse(b *testing.B) {
	scripts := excessive()
	scripts["plain"] = "git status --short"
	scripts["typical"] = `cd src && go test ./... 2>&1 | grep -v "^ok" | head -20`
	for name, script := range scripts {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				shell.Parse(script, "")
			}
		})
	}
}
