package transcript_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/collectors/transcript"
	"halofy-agent/hosts"
	"halofy-agent/hosts/claudecode"
	"halofy-agent/hosts/codex"
	"halofy-agent/protocol/event"
)

// profile is a host's folder, and a reader that follows one session in it.
type profile struct {
	host    hosts.Transcriber
	adapter string // the folder of its recordings
	session transcript.Session
	file    string
	cursor  json.RawMessage
}

// profileOf learns from the adapter's testdata/transcript.path where a session's
// file belongs: below the profile, with forward slashes and {session} for its id.
func profileOf(host hosts.Transcriber, dir, id string) *profile {
	adapter := path.Base(reflect.TypeOf(host).PkgPath())
	place, err := os.ReadFile(filepath.Join("..", "..", "hosts", adapter, "testdata", "transcript.path"))
	if err != nil {
		panic(err) // benchmarks come here too, and have no Gomega
	}
	return &profile{
		host: host, adapter: adapter, session: transcript.Session{ID: id, Profile: dir},
		file: filepath.Join(dir, strings.ReplaceAll(strings.TrimSpace(string(place)), "{session}", id)),
	}
}

func claudeProfile(dir, id string) *profile { return profileOf(claudecode.Host{}, dir, id) }
func codexProfile(dir, id string) *profile  { return profileOf(codex.Host{}, dir, id) }

// profiles are the two hosts on which the reader itself is tested.
func profiles() map[string]func(dir, id string) *profile {
	return map[string]func(dir, id string) *profile{"claude-code": claudeProfile, "codex": codexProfile}
}

func (p *profile) testdata(name string) string {
	return filepath.Join("..", "..", "hosts", p.adapter, "testdata", name+".jsonl")
}

func (p *profile) recording(name string) string { return contentOf(p.testdata(name)) }

func contentOf(file string) string {
	text, err := os.ReadFile(file)
	ExpectWithOffset(1, err).NotTo(HaveOccurred())
	return string(text)
}

func write(file, text string) {
	ExpectWithOffset(1, os.MkdirAll(filepath.Dir(file), 0o700)).To(Succeed())
	ExpectWithOffset(1, os.WriteFile(file, []byte(text), 0o600)).To(Succeed())
}

func (p *profile) append(text string) {
	file, err := os.OpenFile(p.file, os.O_APPEND|os.O_WRONLY, 0)
	ExpectWithOffset(1, err).NotTo(HaveOccurred())
	_, err = file.WriteString(text)
	ExpectWithOffset(1, file.Close(), err).To(Succeed())
}

func (p *profile) peek() (transcript.Batch, error) {
	return transcript.Read(p.host, p.session, p.cursor)
}

// read returns all that is new, and keeps the cursor.
func (p *profile) read() (records []hosts.Record) {
	GinkgoHelper()
	for {
		batch, err := p.peek()
		Expect(err).NotTo(HaveOccurred())
		records, p.cursor = append(records, batch.Records...), batch.Cursor
		if !batch.More {
			return records
		}
	}
}

// given makes text the whole transcript, and reads it.
func (p *profile) given(text string) []hosts.Record {
	GinkgoHelper()
	write(p.file, text)
	return p.read()
}

// told sums up each record in a line.
func told(records []hosts.Record) (lines []string) {
	for _, r := range records {
		switch e := r.Event; e.Type {
		case event.Reply:
			lines = append(lines, e.Content.Text)
		case event.Usage:
			lines = append(lines, fmt.Sprintf("%d in, %d out", e.Tokens.Input, e.Tokens.Output))
		case event.ToolResult:
			lines = append(lines, e.Tool.Name+map[bool]string{true: " failed", false: " ran"}[e.Tool.Failed])
		default:
			lines = append(lines, fmt.Sprintf("%s(%s)", e.Missing.Reason, e.Missing.Of))
		}
	}
	return lines
}

func only(t event.Type, records []hosts.Record) (matching []hosts.Record) {
	for _, r := range records {
		if r.Event.Type == t {
			matching = append(matching, r)
		}
	}
	return matching
}

// row returns a line of Claude Code's, whose message has the given fields too.
func row(uuid, text, fields string) string {
	return fmt.Sprintf(`{"type":"assistant","uuid":%q,"timestamp":"2027-01-02T09:00:00Z",`+
		`"message":{"content":[{"type":"text","text":%q}],%s}}`+"\n", uuid, text, fields)
}

// reply returns a line of Claude Code's. Only the first in a file adds usage.
func reply(text string) string {
	return row(fmt.Sprintf("%.40s", text), text, `"id":"msg_1","usage":{"input_tokens":1,"output_tokens":1}`)
}
