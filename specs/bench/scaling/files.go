//go:build unix

package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"halofy-agent/agent/config"
	"halofy-agent/collectors/transcript"
	"halofy-agent/hosts"
	"halofy-agent/hosts/all"
	"halofy-agent/hosts/edit"
	"halofy-agent/policy"
	"halofy-agent/policy/bundle"
	"halofy-agent/server/prices"
)

// folder writes files, by path, into a new one.
func (s scene) folder(files map[string]string) string {
	dir := must(os.MkdirTemp(s.dir, ""))
	for name, text := range files {
		path := filepath.Join(dir, name)
		must(0, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)))
	}
	return dir
}

// copies returns n files, in whose name and text # is their number.
func copies(n int, name, text string) map[string]string {
	files := map[string]string{}
	for i := range n {
		files[nth(i, name)] = nth(i, text)
	}
	return files
}

func (s scene) files() []subject {
	settings := func(format edit.Format, before, each, after string) func(int) func() error {
		return func(n int) func() error {
			dir := s.folder(map[string]string{"settings": before + numbered(n, each) + after})
			file := edit.File{Path: filepath.Join(dir, "settings"), Format: format, Entries: []edit.Entry{{
				Key: []string{"hooks"}, Value: map[string]any{"command": "ours"}, List: &edit.List{Field: "command", Mark: "ours"},
			}}}
			if format == edit.Section {
				file.Entries, file.Content = nil, "Ours.\n"
			}
			return func() error {
				ledger := edit.NewLedger(filepath.Join(dir, "ledger"))
				_, err := ledger.Apply(s.ctx, "bench", "", file)
				return errors.Join(err, ledger.Remove(s.ctx, "bench", file))
			}
		}
	}
	conversation := func(before, each, after string) func(int) func() error {
		return func(n int) func() error {
			host, _ := all.Named("claude-code")
			profile := s.folder(map[string]string{"projects/app/s.jsonl": before + numbered(n, each) + after})
			return func() (err error) {
				for batch := (transcript.Batch{More: true}); batch.More && err == nil; {
					batch, err = transcript.Read(host.(hosts.Transcriber), transcript.Session{ID: "s", Profile: profile}, batch.Cursor)
				}
				return err
			}
		}
	}
	const (
		reply = `{"type":"assistant","uuid":"u#","sessionId":"s","timestamp":"2026-01-01T00:00:00.000Z","message":` +
			`{"id":"msg_#","model":"m","usage":{"input_tokens":1,"output_tokens":1},"content":[`
		text = `{"type":"text","text":"Reply #."}`
	)
	return []subject{
		{"settings: JSON members", 1000, settings(edit.JSON, "{\n", "  \"key#\": {\"a\": 1},\n", "  \"z\": 1\n}\n")},
		{"settings: JSON hooks", 1000, settings(edit.JSON, `{"hooks": [`, `{"command": "c#"},`, "{}]}")},
		{"settings: JSON5 members", 1000, settings(edit.JSON5, "{\n", "  key#: 'a', // a note\n", "}\n")},
		{"settings: TOML tables", 1000, settings(edit.TOML, "", "[projects.\"/src/#\"]\ntrust = \"yes\"\n", "")},
		{"settings: TOML keys, as usual", 100, settings(edit.TOML, "", "key# = 1\n", "")},
		{"settings: TOML keys", 1000, settings(edit.TOML, "", "key# = 1\n", "")},
		{"settings: TOML hooks", 500, settings(edit.TOML, "", "[[hooks]]\ncommand = \"c#\"\n", "")},
		{"settings: YAML keys, as usual", 100, settings(edit.YAML, "", "key#: a\n", "")},
		{"settings: YAML keys", 500, settings(edit.YAML, "", "key#: a\n", "")},
		{"settings: YAML hooks", 500, settings(edit.YAML, "hooks:\n", "  - command: c#\n", "")},
		{"settings: lines of instructions", 2000, settings(edit.Section, "", "Line #.\n", "")},
		{"transcript: lines", 2000, conversation("", reply+text+"]}}\n", "")},
		{"transcript: parts of a line", 1000, conversation(reply, text+",", text+"]}}\n")},
		{"agent.yaml: comments", 500, func(n int) func() error {
			file := config.File(filepath.Join(s.folder(map[string]string{
				"agent.yaml": strings.Repeat("# A note.\n", n) + "server: https://halofy.example.com\n",
			}), "agent.yaml"))
			return func() error { return second(file.Read()) }
		}},
		{"prices: models", 1000, func(n int) func() error {
			list := json.RawMessage(`[{"id":"openai","models":[` +
				numbered(n, `{"id":"m#","prices":{"input_mtok":1,"output_mtok":2}},`) + `{"id":"z","prices":{}}]}]`)
			return func() error { return second(prices.Convert(list)) }
		}},
	}
}

// policies are read and checked as by a publish, and loaded and used as by a device.
func (s scene) policies() []subject {
	const (
		head = "package halofy.tool\n"
		rule = "deny contains {\"id\": \"rule-#\", \"message\": \"No.\"} if {\n" +
			"\tsome command in input.tool.commands\n\tcommand.argv[0] == \"tool#\"\n}\n"
	)
	folder := func(files func(n int) map[string]string) func(int) func() error {
		return func(n int) func() error {
			dir := s.folder(files(n))
			return func() error {
				source, err := bundle.ReadDir(dir)
				if err != nil {
					return err
				}
				return second(policy.New(s.ctx, policy.Options{Release: bundle.Release{Base: bundle.Layer{Source: source}}}))
			}
		}
	}
	file := func(name, before, each, after string) func(int) func() error {
		return folder(func(n int) map[string]string { return map[string]string{name: before + numbered(n, each) + after} })
	}
	return []subject{
		{"policy: rules", 200, file("a.rego", head, rule, "")},
		{"policy: files, as usual", 10, folder(func(n int) map[string]string { return copies(n, "#.rego", head+rule) })},
		{"policy: files", 100, folder(func(n int) map[string]string { return copies(n, "#.rego", head+rule) })},
		{"policy: a set", 2000, file("a.rego", head+"tools := {", `"tool#", `, "}\n")},
		{"policy: data.json", 5000, file("data.json", "{", `"key#": [1, "a"],`, `"z": 1}`)},
		{"policy: data.yaml, as usual", 100, file("data.yaml", "", "key#: [1, a]\n", "")},
		{"policy: data.yaml", 2000, file("data.yaml", "", "key#: [1, a]\n", "")},
		{"policy: reviews", 200, file("data.yaml", "reviews:\n", "- {host: codex, version: 1.0.#, status: reviewed}\n", "")},
		{"policy: teams' layers", 20, func(n int) func() error {
			release := bundle.Release{Teams: map[string]bundle.Layer{}}
			for i := range n {
				release.Teams[fmt.Sprint("acme/t", i)] = bundle.Layer{Source: bundle.Source{"a.rego": []byte(head + nth(i, rule))}}
			}
			return func() error { return second(policy.New(s.ctx, policy.Options{Release: release})) }
		}},
	}
}

func second[T any](_ T, err error) error { return err }
