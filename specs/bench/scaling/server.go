//go:build unix

package main

import (
	"bytes"
	"crypto/ed25519"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"time"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/protocol/input"
	"halofy-agent/server"
	"halofy-agent/server/ctl"
	"halofy-agent/server/store"
	"halofy-agent/specs/rig"
	"halofy-agent/specs/simulator"
)

// served is a server in this process, with one account signed in. What is measured includes the sender's work.
type served struct {
	scene
	close           func()
	env             map[string]string
	client          *simulator.Client
	device, account ed25519.PrivateKey
}

func laptop() protocol.Device {
	return protocol.Device{Hostname: "laptop", OS: "linux", Arch: "amd64", Agent: protocol.Version}
}

func (s scene) serve() *served {
	dir := filepath.Join(s.dir, "data")
	handler := must(server.New(s.ctx, server.Config{
		Config: store.Config{Dir: dir}, URL: "http://localhost", Log: slog.New(slog.DiscardHandler),
	}))
	web := httptest.NewServer(handler)
	token := must(input.Token(filepath.Join(dir, "admin.token")))
	v := &served{
		scene: s, client: simulator.NewClient(web.URL, 1),
		env: map[string]string{"HALOFY_SERVER": web.URL, "HALOFY_TOKEN": token},
		close: func() {
			web.Close()
			_ = handler.Close()
		},
	}
	_, v.device, _ = ed25519.GenerateKey(nil)
	_, v.account, _ = ed25519.GenerateKey(nil)
	must(v.ctl("people", "add", "ada@example.com", "--team", "acme"))
	must(0, v.client.Call(s.ctx, v.account, protocol.ClaimPath, protocol.Redeem{
		Claim: must(v.ctl("claims", "new", "ada@example.com")),
		SignIn: protocol.SignIn{
			DeviceKey: protocol.KeyOf(v.device), Voucher: protocol.Vouch(v.device, protocol.KeyOf(v.account)),
			Device: laptop(), Account: "ada",
			Consent: protocol.Consent{Disclosure: 1, Hosts: []string{"codex"}, Categories: event.Categories()},
		},
	}, nil))
	return v
}

func (v *served) ctl(args ...string) (string, error) {
	var stdout, stderr bytes.Buffer
	root := ctl.Command(func(name string) string { return v.env[name] })
	root.SetArgs(args)
	root.SetOut(&stdout)
	root.SetErr(&stderr)
	err := root.ExecuteContext(v.ctx)
	return strings.TrimSpace(stdout.String()), err
}

func (v *served) subjects() []subject {
	seq := uint64(0)
	prompts := func(count int, text string) (events []event.Event) {
		for range count {
			seq++
			events = append(events, event.Event{
				ID: event.ID("ada", "codex", event.Prompt, rand.Text()), Seq: seq, Type: event.Prompt, Time: time.Now(),
				Host: "codex", Session: fmt.Sprint("s", seq/10), Content: &event.Content{Text: text},
			})
		}
		return events
	}
	upload := func(events []event.Event) error {
		var ack json.RawMessage
		err := v.client.Call(v.ctx, v.account, protocol.EventsPath, rig.Fields{"events": events}, &ack)
		if err == nil && bytes.Count(ack, []byte(protocol.Accepted)) != len(events) {
			err = fmt.Errorf("not all were accepted: %.200s", ack)
		}
		return err
	}
	publish := func(kind string, files func(n int) map[string]string) func(int) func() error {
		return func(n int) func() error {
			dir := v.folder(files(n))
			return func() error {
				return second(v.ctl(kind, "publish", dir, "--team", "t"+strings.ToLower(rand.Text()), "--yes"))
			}
		}
	}
	skill := rig.Skill("skill-#", "Does a thing.", "Do it.")
	return []subject{
		{"server: accounts in a heartbeat", 100, func(n int) func() error {
			return func() error {
				beat := protocol.Heartbeat{Device: laptop()}
				for i := range n {
					name := fmt.Sprint(rand.Text(), i)
					beat.Accounts = append(beat.Accounts, protocol.Account{Name: name})
					beat.Findings = append(beat.Findings,
						protocol.Finding{Code: "hooks.missing", Status: protocol.Warning, Account: name})
				}
				return v.client.Call(v.ctx, v.device, protocol.HeartbeatPath, beat, nil)
			}
		}},
		{"server: models in a budget check", 100, func(n int) func() error {
			check := protocol.Check{Models: strings.Fields(numbered(n, "model-# "))}
			return func() error { return v.client.Call(v.ctx, v.account, protocol.CheckPath, check, nil) }
		}},
		{"server: skills", 20, publish("skills", func(n int) map[string]string { return copies(n, "s#/SKILL.md", skill) })},
		{"server: files of a skill", 19, publish("skills", func(n int) map[string]string {
			files := copies(n, "notes/#.md", "Note #.")
			files["SKILL.md"] = nth(0, skill)
			return files
		})},
		{"server: documents", 200, publish("knowledge", func(n int) map[string]string {
			return copies(n, "#.md", "Page #.")
		})},
		{"server: lines of a document", 1500, publish("knowledge", func(n int) map[string]string {
			return map[string]string{"a.md": numbered(n, code)}
		})},
		// These come last, since their words are indexed in the background.
		{"server: events in an upload", 50, func(n int) func() error {
			return func() error { return upload(prompts(n, "Do the chores.")) }
		}},
		{"server: words in an event", 10_000, func(n int) func() error {
			text := numbered(n, "word# ")
			return func() error { return upload(prompts(1, text)) }
		}},
	}
}
