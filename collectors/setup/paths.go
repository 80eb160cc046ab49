package setup

import (
	"regexp"
	"strings"
)

// localPaths returns what takes the paths of this device out of a text. One within a shared folder keeps its end.
func localPaths(order Order, scope Scope) func(string) string {
	const rest = "(?:[/\\\\][^\\s\"'`<>()\\[\\],;]*)"
	spelled := func(dir string) string {
		return `(?i:` + regexp.MustCompile(`/|\\\\`).ReplaceAllLiteralString(regexp.QuoteMeta(dir), `[/\\]+`) + `)`
	}
	type rule struct{ pattern, stands string }
	var rules []rule
	hide := func(dir, more, stands string) {
		if strings.Trim(dir, `/\`) != "" {
			rules = append(rules, rule{spelled(dir) + more, stands})
		}
	}
	for _, dir := range order.Private {
		hide(dir, rest+`?`, "<local path>")
	}
	hide(scope.Profile, `(?P<end>[^\w-]|$)`, "<profile>${end}")
	hide(scope.Project, `(?P<end>[^\w-]|$)`, "<project>${end}")
	hide(order.Home, rest+`?`, "<local path>")
	homes := `(?:~|\$HOME|\$\{HOME\}|%USERPROFILE%|/home|/root|/Users|/Volumes|/mnt|/media|[A-Za-z]:)`
	rules = append(rules, rule{`(?P<start>^|[^\w./-]|file://)` + homes + rest, "${start}<local path>"})
	return func(text string) string {
		for _, r := range rules {
			if pattern, err := regexp.Compile(r.pattern); err == nil { // else the path is not UTF-8, as the text is
				text = pattern.ReplaceAllString(text, r.stands)
			}
		}
		return text
	}
}
