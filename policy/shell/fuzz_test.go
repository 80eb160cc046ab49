package shell_test

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"halofy-agent/policy/shell"
)

// Nothing that follows a command hides it, and every command has a program.
func FuzzParse(f *testing.F) {
	for _, line := range strings.Split(spellingsFile, "\n") {
		f.Add(strings.ReplaceAll(line, "⏎", "\n"), uint8(0))
	}
	f.Add(`& "C:\bin\Terraform.exe" destroy; cmd /c "a & b"`, uint8(1))
	f.Add(`@echo off & ter^raform "destroy" > %TEMP%\a`, uint8(2))
	f.Fuzz(func(t *testing.T, script string, kind uint8) {
		language := []string{"", "powershell", "cmd"}[kind%3]
		for _, c := range shell.Parse(script, language).Commands {
			if len(c.Argv) == 0 {
				t.Fatalf("%+v has no program", c)
			}
			c.Addresses()
			c.Changes()
		}
		parsed := shell.Parse("terraform destroy\n"+script, language)
		if !slices.ContainsFunc(parsed.Commands, destroys) && !parsed.Unparsed {
			t.Fatalf("the first command is lost: %+v", parsed)
		}
	})
}

// Quoted words come out as they went in, also through wrappers and a shell within a shell.
func FuzzQuoting(f *testing.F) {
	f.Add(`a "b" $(c) \`, "it's\n*{1,2}")
	f.Add("", "é\t#")
	quote := func(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
	f.Fuzz(func(t *testing.T, first, second string) {
		if text := first + " " + second; !utf8.ValidString(text) || strings.ContainsAny(text, "\x00\r~") || len(text) > 1000 {
			return
		}
		plain := "tool " + quote(first) + " " + quote(second)
		escaped := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\\`").Replace
		for _, script := range []string{
			plain, `tool "` + escaped(first) + `" "` + escaped(second) + `"`,
			"a=" + quote(first) + `; tool "$a" ` + quote(second),
			"sudo env A=1 " + plain, "bash -c " + quote("eval "+quote(plain)),
		} {
			parsed := shell.Parse(script, "")
			if parsed.Unparsed || !slices.ContainsFunc(parsed.Commands, func(c shell.Command) bool {
				return slices.Equal(c.Argv, []string{"tool", first, second})
			}) {
				t.Fatalf("%q gives %+v", script, parsed)
			}
		}
	})
}
