//go:build unix

package main

import (
	"os"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"halofy-agent/specs/formats"
	"halofy-agent/specs/rig"
)

const claude = `#!/bin/sh
case $1 in
--version) echo '2.1.291 (Claude Code)' ;;
*) echo '{"loggedIn":true,"authMethod":"claude.ai","apiProvider":"firstParty","subscriptionType":"max"}' ;;
esac
`

// connect signs Ada in, with settings of her own in each format that Halofy edits.
func (s *story) connect() {
	s.Originals = map[string]string{
		".claude/settings.json": "{\r\n\t\"model\": \"opus\",\r\n\t\"env\": {\"EDITOR\": \"vi\"}\r\n}",
		".claude.json":          `{"mcpServers": {"notes": {"command": "notes"}}}` + "\n",
		".codex/config.toml":    "# Mine\nmodel = \"gpt-5.5\"  # for now\n\n[features]\nundo = true\n",
		".codex/AGENTS.md":      "Be brief.",
		".hermes/config.yaml":   "# Mine\nmodel:   small   # for now\n",
	}
	for name, text := range s.Originals {
		write(s.device.Home(name), text)
	}
	write(s.device.Home("bin", "claude"), claude)
	write(s.device.Home("project", "CLAUDE.md"), "Run make test.\n")
	write(s.device.Home("diary", "today.txt"), "Dear diary.\n")

	check(s.device.Start())
	s.agent("login", "--server", s.server.URL, "--claim", s.ctl("claims new "+formats.Ada), "--consent", "all",
		"--hosts", "claude-code,codex,hermes,pi")
	s.agent("exclude", s.device.Home("diary"))
	s.agent("sync")

	s.Delivered = map[string]string{
		".codex/AGENTS.md":                "Write the test first.",
		".claude/skills/release/SKILL.md": "Tag it, then publish it.",
	}
	skill := s.device.Home(".claude", "skills", "release", "SKILL.md")
	write(skill, string(must(os.ReadFile(skill)))+"An edit, which the ledger keeps a copy of.\n")
	s.agent("sync", "--restore")
}

func turn(session *rig.Session, prompt, reply string) {
	allowed(session.Prompt(prompt))
	check(session.Say(reply))
	quiet(session.Stop(reply))
}

func (s *story) work() {
	session := s.device.Session()
	session.Start()
	turn(session, "Paint the lighthouse.", "It is red.")
	quiet(session.Bash("ls", "README.md"))
	denial := session.Bash("terraform destroy", "")
	s.Denial = regexp.MustCompile(`explain ([0-9a-f]{10})`).FindStringSubmatch(denial.Stdout)[1]
	quiet(session.End())

	proxy := must(s.device.Proxy(s.device.Home("project"), "--host", "claude-code"))
	must(proxy.Call("mem_write", rig.Fields{"scope": "team", "content": "Staging is rebuilt on Mondays."}))
	check(proxy.Close())
	s.agent("sync")
}

// ask leaves a grant, a shared setup and an export that waits for approval.
func (s *story) ask() {
	s.ctl("grants deny " + gjson.Get(s.agent("grant", "request", s.Denial, "--json"), "0.id").Str)
	s.agent("setup-enable", "--project", s.device.Home("project"), "--label", "Payments", "--consent", "current-setup-v1")
	s.agent("sync")
	s.ctl("setup request " + formats.Ada + " --wait 30s")
	abandon(s.device, "activity", "export", formats.Root+"/export")
}

// workOffline leaves something unsent in each place where it can wait.
func (s *story) workOffline() {
	followed, excluded, spooled := s.device.Session(), s.device.Session(), s.device.Session()
	padding := strings.Repeat("z", 5<<10) // more than a cursor's seal covers
	turn(followed, "Queued.", "Read before.")
	check(followed.Say(padding))
	quiet(followed.Bash("pwd", "queued"))
	quiet(excluded.Tool("Read", rig.Fields{"file_path": s.device.Home("diary", "today.txt")}, "Dear diary."))
	s.device.Agent("sync") // it reads the transcripts, and cannot send them
	s.device.Kill()

	// This reply would arrive if the cursor were lost.
	before := string(must(os.ReadFile(followed.Transcript())))
	first, rest, _ := strings.Cut(before, "\n")
	first = regexp.MustCompile(`("uuid":"|"msg_).`).ReplaceAllString(first, "${1}0")
	write(followed.Transcript(), strings.Replace(first, "Read before.", "Read again!!", 1)+"\n"+rest)

	check(followed.Say("Not read yet."))
	check(excluded.Say("Your diary says hello."))
	allowed(spooled.Prompt("Spooled."))
	const usage, gap = "usage 100 in, 10 out", "gap excluded"
	s.Unsent = []string{
		"prompt Queued.", "reply Read before.", usage, "reply " + padding, usage,
		`tool_call {"command":"pwd"}`, `tool_result {"stdout":"queued"}`, "tool_call", gap, "tool_result", gap,
		"reply Not read yet.", usage, "reply", gap, usage, "prompt Spooled.",
	}
}
