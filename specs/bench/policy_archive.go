//go:build unix

package main

import (
	"bytes"
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"time"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/protocol/httpsig"
	"halofy-agent/specs/rig"
)

// fillArchive uploads six days of prompts and tool calls by twenty people, no two
// calls alike. It returns how many of them run `terraform destroy`.
func fillArchive(server *rig.Server, total int) (destroys int, err error) {
	var keys []ed25519.PrivateKey
	for i := range 20 {
		key, err := signUp(server, fmt.Sprintf("person%d@example.com", i), fmt.Sprint("acme/team", i%4))
		if err != nil {
			return 0, err
		}
		keys = append(keys, key)
	}
	random, start := rand.New(rand.NewPCG(1, 2)), time.Now().Add(-6*24*time.Hour)
	for first := 0; first < total; first += protocol.MaxBatch {
		who := first / protocol.MaxBatch % len(keys)
		var events []event.Event
		for i := first; i < min(total, first+protocol.MaxBatch); i++ {
			e := workEvent(random, i, fmt.Sprint("/home/person", who))
			e.Time = start.Add(time.Duration(random.Int64N(int64(6 * 24 * time.Hour))))
			if e.Content != nil && bytes.Contains(e.Content.Input, []byte("terraform destroy")) {
				destroys++
			}
			events = append(events, e)
		}
		if err := postSigned(server, keys[who], protocol.EventsPath, map[string]any{"events": events}); err != nil {
			return 0, err
		}
	}
	return destroys, nil
}

func workEvent(random *rand.Rand, i int, home string) event.Event {
	project := fmt.Sprint(home, "/project", random.IntN(3))
	e := event.Event{
		ID: event.ID("", "", event.ToolCall, fmt.Sprint(i)), Seq: uint64(i + 1), Type: event.ToolCall,
		Host: "claude-code", HostVersion: "2.1.291", Session: fmt.Sprint("session-", i/100), Turn: fmt.Sprint("turn-", i/10),
		Mode: "interactive", Permission: "default", Receipt: &event.Receipt{Outcome: event.Allow},
		Content: &event.Content{Project: project, Home: home},
	}
	call := func(name string, kind event.Kind, input rig.Fields) {
		e.Tool = &event.Tool{Name: name, Kind: kind, Call: fmt.Sprint("toolu_", i)}
		e.Content.Input, _ = json.Marshal(input)
	}
	shell := func(commands ...string) {
		command := strings.ReplaceAll(commands[random.IntN(len(commands))], "#", fmt.Sprint(i))
		call("Bash", event.Shell, rig.Fields{"command": command, "description": "Check the work so far"})
	}
	file := fmt.Sprintf("%s/src/part%d/file%d.go", project, i%40, i)
	text := strings.Repeat("if err != nil {\n", random.IntN(60))
	switch share := random.IntN(100); {
	case share < 10:
		e.Type, e.Content.Text = event.Prompt, "Please look at this:\n"+text
	case share < 12:
		shell("cd infra/env# && terraform destroy", "kubectl delete pod web-#", "git push --force origin fix-#")
	case share < 40:
		shell(everydayCommands()...)
	case share < 55:
		shell(everydayCommands()...)
		e.Host, e.HostVersion = "codex", "0.160.1"
	case share < 77:
		call("Read", event.Read, rig.Fields{"file_path": file})
	case share < 92:
		call("Edit", event.Write, rig.Fields{"file_path": file, "old_string": text, "new_string": text + "}"})
	case share < 95:
		call("WebFetch", event.Fetch, rig.Fields{"url": fmt.Sprint("https://example.com/page/", i), "prompt": "Sum it up"})
	case share < 99:
		call("mcp__tracker__get_issue", event.MCP, rig.Fields{"number": i})
	default:
		shell("ls")
		e.Content = nil
	}
	return e
}

// signUp signs a person in on a device of their own, and returns their account's key.
func signUp(server *rig.Server, email, team string) (ed25519.PrivateKey, error) {
	claim, err := server.Claim(email, team)
	_, device, err2 := ed25519.GenerateKey(nil)
	_, key, err3 := ed25519.GenerateKey(nil)
	if err := errors.Join(err, err2, err3); err != nil {
		return nil, err
	}
	return key, postSigned(server, key, protocol.ClaimPath, protocol.Redeem{Claim: claim, SignIn: protocol.SignIn{
		DeviceKey: protocol.KeyOf(device), Voucher: protocol.Vouch(device, protocol.KeyOf(key)), Account: "person",
		Device:  protocol.Device{Hostname: "laptop", OS: "linux", Arch: "amd64", Agent: protocol.Version},
		Consent: protocol.Consent{Disclosure: 1, Hosts: []string{"claude-code", "codex"}, Categories: event.Categories()},
	}})
}

func postSigned(server *rig.Server, key ed25519.PrivateKey, path string, content any) error {
	body, err := json.Marshal(content)
	if err != nil {
		return err
	}
	request, err := http.NewRequest(http.MethodPost, server.URL+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	if err := httpsig.Sign(request, body, key, time.Now()); err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s answered %s: %s", path, response.Status, answer)
	}
	return err
}
