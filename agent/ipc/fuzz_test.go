package ipc_test

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"halofy-agent/agent/ipc"
)

// A message has one spelling, however its bytes arrive.
func FuzzRead(f *testing.F) {
	f.Add([]byte("HF\x01h\x00\x00\x00\x09\x00\x00\x00\x01a\x00\x00\x00\x00and more"))
	f.Add([]byte("HF\x01r\x00\x00\x00\x05\xff\xff\xff\xffa"))
	f.Add([]byte("HF\x01c\x01\x00\x00\x00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := ipc.Read(bytes.NewReader(data))
		slowly, slowErr := ipc.Read(iotest.OneByteReader(bytes.NewReader(data)))
		if (err == nil) != (slowErr == nil) || !reflect.DeepEqual(m, slowly) {
			t.Fatalf("at once: %q, %v; a byte at a time: %q, %v", m, err, slowly, slowErr)
		}
		var again bytes.Buffer
		if err == nil && (m.Write(&again) != nil || !bytes.HasPrefix(data, again.Bytes())) {
			t.Fatalf("it is written again as %q", again.Bytes())
		}
	})
}

// A frame and its reply arrive as they were sent.
func FuzzFrame(f *testing.F) {
	f.Add("claude-code\x00PreToolUse", "HOME=/home/ada\x00AI_AGENT=", "/project", []byte(`{"a":1}`), 4711, true)
	f.Add("", "", "", []byte{0}, -1, false)
	f.Fuzz(func(t *testing.T, args, env, dir string, payload []byte, number int, flag bool) {
		list := func(joined string) []string { return strings.FieldsFunc(joined, func(r rune) bool { return r == 0 }) }
		sent := ipc.Frame{
			ID: dir, Args: list(args), Entry: ipc.AccountEntry, Dir: dir, Env: list(env), Parent: number,
			Payload: payload, Held: flag,
		}
		answer := ipc.Reply{Stdout: payload, Stderr: []byte(env), Exit: number, Summon: flag}
		var there, back bytes.Buffer
		if len(sent.Args)+len(sent.Env) > 200 ||
			errors.Join(sent.Message().Write(&there), answer.Message().Write(&back)) != nil {
			t.Skip("past a limit")
		}
		m, err := ipc.Read(&there)
		if err != nil || fmt.Sprint(*m.Frame()) != fmt.Sprint(sent) || !slices.Equal(m.Frame().Args, sent.Args) {
			t.Fatalf("the frame became %+v, %v", m.Frame(), err)
		}
		if reply, err := ipc.ReadReply(&back); err != nil || fmt.Sprint(reply) != fmt.Sprint(answer) {
			t.Fatalf("the reply became %+v, %v", reply, err)
		}
	})
}
