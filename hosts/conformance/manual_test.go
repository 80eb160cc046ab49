//go:build linux

package conformance_test

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/hosts"
	"halofy-agent/hosts/all"
	"halofy-agent/protocol/event"
)

var update = flag.Bool("update", false, "write the generated parts of docs/hosts.md")

const manual = "../../docs/hosts.md"

var _ = It("The manual says of each host what its adapter declares", func() {
	saved, err := os.ReadFile(manual)
	Expect(err).NotTo(HaveOccurred())
	text := string(saved)
	for name, part := range map[string]string{"overview": overview(), "hosts": sections()} {
		start, end := "<!-- Generated from the adapters: "+name+". -->\n", "<!-- End of "+name+". -->\n"
		before, rest, _ := strings.Cut(text, start)
		_, after, found := strings.Cut(rest, end)
		Expect(found).To(BeTrue(), "the comments around %q are gone", name)
		text = before + start + "\n" + part + "\n" + end + after
	}
	if *update {
		Expect(os.WriteFile(manual, []byte(text), 0o644)).To(Succeed())
	} else if text != string(saved) {
		Fail("docs/hosts.md is out of date. Run: go test ./hosts/conformance -update")
	}
})

func row(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

func yes(flag bool) string { return map[bool]string{true: "yes", false: "no"}[flag] }

func overview() string {
	text := row("Host", "Name", "Evidence", "Usage", "Blocks a prompt", "Denies a tool", "Asks", "Stops a turn", "Warns",
		"Machine-wide") + strings.Repeat("|---", 10) + "|\n"
	for _, host := range all.Hosts() {
		s := host.Spec()
		text += row(fmt.Sprintf("[%s](#%s)", s.Title, strings.ReplaceAll(strings.ToLower(s.Title), " ", "-")), "`"+s.Name+"`",
			strings.TrimSpace(string(s.Evidence())+" "+strings.Join(s.Reviewed, ", ")), yes(s.Sources[event.Usage] != ""),
			yes(s.Can.BlockPrompt), yes(s.Can.DenyTool), yes(s.Asks), yes(s.Can.StopTurn), yes(s.Can.Warn), yes(s.MachineWide))
	}
	var ungoverned []string
	for _, spec := range all.Ungoverned() {
		ungoverned = append(ungoverned, spec.Title)
	}
	return text + "\nFound and listed, but not governed: " + cmp.Or(strings.Join(ungoverned, ", "), "none") + ".\n"
}

func sections() string {
	var parts []string
	for _, host := range all.Hosts() {
		s := host.Spec()
		var modes []string
		for _, mode := range s.Modes {
			modes = append(modes, fmt.Sprintf("%s (%s)", mode.Name, mode.Evidence))
		}
		text := "### " + s.Title + "\n\n| | |\n|---|---|\n" + row("Modes", strings.Join(modes, ", ")) + captured(s) +
			row("Failures, subagents", yes(s.Can.Failures)+", "+yes(s.Can.Subagents)) +
			row("An account's hooks", places(host, false))
		if s.MachineWide {
			text += row("Machine-wide hooks", places(host, true))
		}
		instructions, skills := hosts.LoadingOf(host).Words(s)
		text += row("Instructions", instructions) + row("Skills", skills)
		if s.SwitchOff != "" {
			text += row("Switching off", strings.ReplaceAll(s.SwitchOff, "|", `\|`))
		}
		parts = append(parts, text+"\n- "+strings.Join(s.Limits, "\n- ")+"\n")
	}
	return strings.Join(parts, "\n")
}

func captured(spec hosts.Spec) (rows string) {
	types := map[hosts.Source][]string{}
	for _, t := range event.Types() {
		if t != event.Decision && t != event.Gap {
			types[spec.Sources[t]] = append(types[spec.Sources[t]], "`"+string(t)+"`")
		}
	}
	labels := map[hosts.Source]string{
		hosts.FromHook: "From hooks", hosts.FromTranscript: "From the transcript", "": "Not captured",
	}
	for _, source := range []hosts.Source{hosts.FromHook, hosts.FromTranscript, ""} {
		if len(types[source]) > 0 {
			rows += row(labels[source], strings.Join(types[source], ", "))
		}
	}
	return rows
}

// places lists the files that an install changes.
func places(host hosts.Host, machineWide bool) string {
	GinkgoHelper()
	root := GinkgoT().TempDir()
	files, err := host.Plan(targetIn(root, host.Spec(), machineWide))
	Expect(err).NotTo(HaveOccurred())
	var paths []string
	for _, file := range files {
		paths = append(paths, "`"+strings.NewReplacer(root+"/home", "~", root, "").Replace(file.Path)+"`")
	}
	return strings.Join(paths, ", ")
}
