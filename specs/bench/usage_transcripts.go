//go:build unix

package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"

	"halofy-agent/protocol"
)

// author writes transcripts in Claude Code's format, the same ones every time.
type author struct {
	random *rand.Rand
	text   string
	billed protocol.Totals

	out     *bufio.Writer
	written int
	session string
	parent  string
	now     time.Time
}

func newAuthor() (*author, error) {
	text, err := sourceText(1 << 20)
	return &author{random: rand.New(rand.NewPCG(4, 2)), text: text}, err
}

func (a *author) id() string {
	r := a.random
	return fmt.Sprintf("%08x-%04x-4%03x-a%03x-%012x",
		r.Uint32(), r.IntN(1<<16), r.IntN(1<<12), r.IntN(1<<12), r.Int64N(1<<48))
}

// about returns a size with that median and a long tail.
func (a *author) about(median int, spread float64) int {
	return 1 + int(float64(median)*math.Exp(spread*a.random.NormFloat64()))
}

// prose returns a JSON string of source code.
func (a *author) prose(median int, spread float64) string {
	size := min(a.about(median, spread), len(a.text)/4)
	quoted, _ := json.Marshal(a.text[a.random.IntN(len(a.text)-size):][:size])
	return string(quoted)
}

func (a *author) row(format string, args ...any) {
	uuid := a.id()
	a.now = a.now.Add(time.Duration(a.about(1500, 1)) * time.Millisecond)
	n, _ := fmt.Fprintf(a.out, `{"parentUuid":%q,"isSidechain":false,%s,"uuid":%q,"timestamp":%q,"userType":"external",`+
		`"entrypoint":"cli","cwd":"/home/alice/project","sessionId":%q,"version":"2.1.291","gitBranch":"main"}`+"\n",
		a.parent, fmt.Sprintf(format, args...), uuid, a.now.Format("2006-01-02T15:04:05.000Z"), a.session)
	a.parent, a.written = uuid, a.written+n
}

// respond writes a response, as one row for each block, and adds it to the bill.
func (a *author) respond(model string, blocks ...string) {
	id := strings.ReplaceAll(a.id(), "-", "")[:24]
	input, read, write, output := a.about(5, 1), a.about(60_000, 0.6), a.about(900, 1), a.about(250, 1)
	for _, block := range blocks {
		a.row(`"message":{"id":"msg_%s","type":"message","role":"assistant","model":%q,"content":[%s],`+
			`"stop_reason":"tool_use","usage":{"input_tokens":%d,"cache_creation_input_tokens":%d,`+
			`"cache_read_input_tokens":%d,"output_tokens":%d,"output_tokens_details":{"thinking_tokens":0},`+
			`"server_tool_use":{"web_search_requests":0,"web_fetch_requests":0},"service_tier":"standard",`+
			`"cache_creation":{"ephemeral_1h_input_tokens":%[5]d,"ephemeral_5m_input_tokens":0},"inference_geo":"",`+
			`"iterations":[],"speed":"standard"}},"requestId":"req_%[1]s","type":"assistant"`,
			id, model, block, input, write, read, output)
	}
	b := &a.billed
	b.Input, b.CacheRead, b.CacheWrite = b.Input+int64(input), b.CacheRead+int64(read), b.CacheWrite+int64(write)
	b.Output, b.Responses = b.Output+int64(output), b.Responses+1
}

func (a *author) turn(model string) {
	prompt := a.id()
	say := func() string { return `{"type":"text","text":` + a.prose(200, 1) + `}` }
	a.row(`"promptId":%q,"type":"user","message":{"role":"user","content":%s}`, prompt, a.prose(150, 1))
	a.row(`"attachment":{"type":"file","content":%s},"type":"attachment"`, a.prose(2000, 1))
	for range a.about(5, 0.8) {
		call := "toolu_" + a.id()[:23]
		blocks := []string{
			`{"type":"thinking","thinking":` + a.prose(400, 1) + `,"signature":"` + strings.Repeat(a.id(), 12) + `"}`, say(),
			fmt.Sprintf(`{"type":"tool_use","id":%q,"name":"Bash","input":{"command":%s}}`, call, a.prose(150, 1.3)),
		}
		a.respond(model, blocks[a.random.IntN(len(blocks)):]...)
		// The host keeps a result twice: as the model got it, and as the tool gave it.
		a.row(`"promptId":%q,"type":"user","message":{"role":"user","content":[{"tool_use_id":%q,"type":"tool_result",`+
			`"content":%s}]},"toolUseResult":{"stdout":%[3]s,"stderr":""}`, prompt, call, a.prose(1200, 1.4))
	}
	a.respond(model, say())
}

// write makes a session's file of about that size, which ends with its running total.
func (a *author) write(path string, size int) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	start, before := time.Date(2025, 10, 1+a.random.IntN(30), a.random.IntN(24), 0, 0, 0, time.UTC), a.billed
	a.out, a.session, a.now = bufio.NewWriterSize(file, 1<<20), strings.TrimSuffix(filepath.Base(path), ".jsonl"), start
	model := []string{"claude-opus-4-5-20251101", "claude-sonnet-4-5-20250929"}[a.random.IntN(2)]
	for end := a.written + size; a.written < end; {
		a.turn(model)
	}
	fmt.Fprintf(a.out, `{"type":"cost-state","sessionId":%q,"totalDuration":%d,"startTime":%d,"modelUsage":{%q:`+
		`{"inputTokens":%d,"outputTokens":%d,"cacheReadInputTokens":%d,"cacheCreationInputTokens":%d}}}`+"\n",
		a.session, a.now.Sub(start).Milliseconds(), start.UnixMilli(), model, a.billed.Input-before.Input,
		a.billed.Output-before.Output, a.billed.CacheRead-before.CacheRead, a.billed.CacheWrite-before.CacheWrite)
	return errors.Join(a.out.Flush(), file.Close())
}

// fill writes sessions of all sizes into a profile until they add up to size.
func (a *author) fill(profile string, size int) (files int, err error) {
	for ; a.written < size && err == nil; files++ {
		project := fmt.Sprint("-home-alice-project", a.random.IntN(20))
		path := filepath.Join(profile, "projects", project, a.id()+".jsonl")
		err = a.write(path, min(a.about(150_000, 1.4), size-a.written))
	}
	return files, err
}
