package specs_test

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"halofy-agent/agent/cli"
	"halofy-agent/policy"
	"halofy-agent/policy/bundle"
	"halofy-agent/server"
	"halofy-agent/server/ctl"
)

// manual returns the text of each page by its path.
func manual() map[string]string {
	pages := map[string]string{}
	for _, pattern := range []string{"../*.md", "../docs/*.md"} {
		paths, _ := filepath.Glob(pattern)
		for _, path := range paths {
			text, err := os.ReadFile(path)
			Expect(err).NotTo(HaveOccurred())
			pages[path] = string(text)
		}
	}
	return pages
}

func anchors(page string) (names []string) {
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(page, -1) {
		name := regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(heading[1]), "")
		names = append(names, strings.ReplaceAll(name, " ", "-"))
	}
	return names
}

// examples returns each simple command in a page's blocks of shell. A word that has to be expanded is "x".
func examples(page string) (commands [][]string) {
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(page, -1) {
		script, err := syntax.NewParser().Parse(strings.NewReader(block[1]), "")
		Expect(err).NotTo(HaveOccurred(), block[1])
		for node := range syntax.Preorder(script) {
			if call, is := node.(*syntax.CallExpr); is && len(call.Args) > 0 {
				commands = append(commands, wordsOfCall(call))
			}
		}
	}
	return commands
}

func wordsOfCall(call *syntax.CallExpr) (words []string) {
	for _, arg := range call.Args {
		word, err := expand.Literal(&expand.Config{NoUnset: true}, arg)
		if err != nil {
			word = "x"
		}
		if word != "sudo" || len(words) > 0 {
			words = append(words, word)
		}
	}
	return words
}

var _ = Describe("The manual", func() {
	It("links only to pages and headings that exist", func() {
		pages := manual()
		var broken []string
		for path, page := range pages {
			for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`).FindAllStringSubmatch(page, -1) {
				target := path
				if link[1] != "" {
					target = filepath.Join(filepath.Dir(path), link[1])
				}
				named, _ := ContainElement(link[2]).Match(anchors(pages[target]))
				if _, err := os.Stat(target); err != nil || link[2] != "" && !named {
					broken = append(broken, path+": "+link[0])
				}
			}
		}
		Expect(broken).To(BeEmpty())
	})

	It("shows only policy that can be published", func(ctx context.Context) {
		checked, module := 0, regexp.MustCompile("(?s)```rego\n(package halofy\\.\\w+\n.*?)```")
		for path, page := range manual() {
			for _, block := range module.FindAllStringSubmatch(page, -1) {
				if checked++; !strings.Contains(block[1], "_test\n") { // a test needs the rule that it is for
					Expect(policy.Check(ctx, bundle.Source{"rules.rego": []byte(block[1])})).To(Succeed(), path)
				}
			}
		}
		Expect(checked).To(BeNumerically(">", 10))
	})

	It("lists every page in the README", func() {
		pages := manual()
		for path := range pages {
			if name, is := strings.CutPrefix(path, "../docs/"); is {
				Expect(pages["../README.md"]).To(ContainSubstring("(docs/" + name + ")"))
			}
		}
	})

	It("shows only commands, flags and arguments that the programs take", func() {
		programs := map[string]func() *cobra.Command{
			"halofy-agent": cli.New, "halofy-server": server.Command,
			"halofyctl": func() *cobra.Command { return ctl.Command(func(string) string { return "" }) },
		}
		checked := 0
		for path, page := range manual() {
			for _, words := range examples(page) {
				if program := programs[words[0]]; program != nil {
					where := path + ": " + strings.Join(words, " ")
					cmd, args, err := program().Find(words[1:])
					Expect(err).NotTo(HaveOccurred(), where)
					Expect(cmd.Runnable()).To(BeTrue(), where)
					Expect(cmd.ParseFlags(args)).To(Succeed(), where)
					Expect(cmd.ValidateArgs(cmd.Flags().Args())).To(Succeed(), where)
					checked++
				}
			}
		}
		Expect(checked).To(BeNumerically(">", 50))
	})
})
