//go:build unix

package main

import (
	"fmt"
	"strings"
)

// variedRules returns a policy as an organization might grow one: mostly rules on a
// program and its words, and one in five on paths or URLs, which no index can skip.
// One in ten is in audit mode. None objects to everydayCommands.
func variedRules(n int) map[string]string {
	programs := strings.Fields(`kubectl git docker npm aws gcloud helm psql ssh pip go az gh cargo curl make systemctl`)
	words := strings.Fields(`delete purge publish drain prune destroy revoke rollback uninstall drop reset terminate`)
	const runs = `some command in input.tool.commands; command.argv[0] `
	shapes := []string{
		runs + `== "PROGRAM"; "WORD" in command.argv`,
		runs + `== "PROGRAM"; command.argv[1] == "WORD"; not "acme/ops" in input.teams`,
		runs + `in {"PROGRAM", "tool#"}; some word in command.argv; startswith(word, "--WORD-#")`,
		`some path in input.tool.paths; glob.match("**/vault#/**", ["/"], path)`,
		`input.tool.kind == "mcp"; input.tool.server == "server#"; startswith(input.tool.target, "WORD")`,
		runs + `== "PROGRAM"; regex.match("prod-#[a-z]+", input.tool.script)`,
		`input.tool.kind == "write"; some path in input.tool.paths; endswith(path, "/release#.yaml")`,
		`some url in input.tool.urls; endswith(url.host, ".paste#.example.net")`,
		runs + `== "PROGRAM"; "sudo" in command.via; input.host.mode == "headless"`,
		runs + `== "PROGRAM"; "--WORD" in command.argv; not input.person.role == "admin"`,
	}
	files := map[string]string{}
	for i := range n {
		outcome, mode := []string{"deny", "deny", "ask", "deny", "warn", "deny", "deny"}[i%7], ""
		if i%len(shapes) == i/len(shapes)%len(shapes) && i > 0 {
			mode = `, "mode": "audit"`
		}
		body := strings.NewReplacer("PROGRAM", programs[i%len(programs)], "WORD", words[i%len(words)], "#", fmt.Sprint(i)).
			Replace(shapes[i%len(shapes)])
		name := fmt.Sprintf("rules%d.rego", i/25)
		if files[name] == "" {
			files[name] = "package halofy.tool\n"
		}
		files[name] += fmt.Sprintf(`%s contains {"id": "rule-%d", "message": "Ask the owners first."%s} if { %s }`+"\n",
			outcome, i, mode, body)
	}
	return files
}

// everydayCommands are what a coding agent runs all day. A # stands for a number that differs each time.
func everydayCommands() []string {
	return []string{
		`cd services/api && go test -run 'TestToken#' ./... 2>&1 | grep -v "no test files" | tail -n 40`,
		`git diff HEAD~# -- src/billing | head -200`,
		`git add -A && git commit -m "Fix the retry in job #"`,
		`rg -n "func handle#" --type go`,
		`npm run build -- --filter=web# && npm test`,
		`ls -la src/module#`,
		`docker compose -f deploy/dev#.yaml up -d`,
		`kubectl get pods -n team-# -o wide`,
		`curl -s https://api.example.com/v1/items/# | jq '.items[].name'`,
		`sed -n '#,+80p' internal/store/query.go`,
		`for f in migrations/#*.sql; do wc -l "$f"; done`,
		`python3 -m pytest tests/test_case#.py -x -q`,
	}
}
