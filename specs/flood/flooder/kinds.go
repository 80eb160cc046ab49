//go:build linux

package main

import (
	"bytes"
	"fmt"
	"net"
	"runtime"
	"strconv"
	"strings"

	"halofy-agent/agent/ipc"
)

func kinds(gateway string) map[string]func() flood {
	post := func(path string, body ...[]byte) net.Buffers {
		size := 0
		for _, part := range body {
			size += len(part)
		}
		return append(net.Buffers{fmt.Appendf(nil,
			"POST /halofy/claude-code/anthropic%s HTTP/1.1\r\nHost: %s\r\nContent-Length: %d\r\n\r\n", path, gateway, size,
		)}, body...)
	}
	// Each request differs, or the gateway would remember it.
	novel := func(text string) func(int) net.Buffers {
		rest := []byte(text + `"}`)
		return func(n int) net.Buffers { return post("/v1/messages", fmt.Appendf(nil, `{"system":"%d `, n), rest) }
	}
	same := func(m []byte) func(int) net.Buffers { return func(int) net.Buffers { return net.Buffers{m} } }
	huge := func() string { return strings.Repeat("a plain line of output\\n", (ipc.MaxPayload-1024)/24) }
	allButOne := func(whole []byte) []byte { return whole[:len(whole)-1] }
	report := encode(ipc.Message{Kind: ipc.KindCall, Fields: [][]byte{[]byte("report"), []byte("false")}})

	return map[string]func() flood{
		"small":    func() flood { return flood{false, 80, asking(same(hook("PreToolUse", "ls", "")))} },
		"calls":    func() flood { return flood{false, 40, asking(same(report))} },
		"hasty":    func() flood { return flood{false, 8, hasty(hook("PreToolUse", "ls", ""))} },
		"spin":     func() flood { return flood{false, 1, spin} },
		"spin-all": func() flood { return flood{false, runtime.NumCPU(), spinAll} },
		"huge":     func() flood { return flood{false, 40, asking(same(hook("PostToolUse", "cat log", huge())))} },
		"shell":    func() flood { return flood{false, 60, asking(same(hook("PreToolUse", script(), "")))} },
		"secrets":  func() flood { return flood{false, 60, asking(same(hook("PostToolUse", "env", secrets())))} },
		"half":     func() flood { return flood{false, 40, stalling(allButOne(hook("PostToolUse", "cat log", huge())))} },
		"deaf":     func() flood { return flood{false, 40, deaf(hook("PreToolUse", "terraform destroy", ""))} },
		"idle":     func() flood { return flood{false, 300, stalling(nil)} },
		"companions": func() flood {
			result := allButOne(encode(ipc.Message{Kind: ipc.KindResult, Fields: [][]byte{nil, []byte(huge())}}))
			return flood{false, 40, func(conn net.Conn, n int, reached func()) {
				_ = ipc.Message{Kind: ipc.KindAttach}.Write(conn)
				if _, err := ipc.Read(conn); err == nil {
					stalling(result)(conn, n, reached)
				}
			}}
		},

		"gateway-small":   func() flood { return flood{true, 100, asking(novel("hello"))} },
		"gateway-hasty":   func() flood { return flood{true, 8, hasty(bytes.Join(novel("hello")(0), nil))} },
		"gateway-huge":    func() flood { return flood{true, 20, asking(novel(huge()))} },
		"gateway-secrets": func() flood { return flood{true, 100, asking(novel(secrets()))} },
		"gateway-half":    func() flood { return flood{true, 20, stalling(allButOne(bytes.Join(novel(huge())(0), nil)))} },
		"gateway-idle":    func() flood { return flood{true, 400, stalling(nil)} },
		"gateway-deaf": func() flood {
			return flood{true, 8, deaf(bytes.Join(post("/v1/messages?endless", []byte("{}")), nil))}
		},
	}
}

// hook returns a frame of Claude Code's. The command and the output are already escaped as JSON.
func hook(name, command, output string) []byte {
	frame := ipc.Frame{
		ID: "flood", Args: []string{"claude-code", name}, Entry: ipc.MachineEntry, Dir: "/",
		Env: []string{"AI_AGENT=claude-code_2-1-291_harness"},
		Payload: fmt.Appendf(nil, `{"session_id":"flood","hook_event_name":%q,"tool_name":"Bash","tool_use_id":"toolu_1",`+
			`"tool_input":{"command":"%s"},"tool_response":{"stdout":"%s"}}`, name, command, output),
	}
	return encode(frame.Message())
}

func encode(m ipc.Message) []byte {
	var encoded bytes.Buffer
	_ = m.Write(&encoded)
	return encoded.Bytes()
}

// script and secrets are as costly as fits in a frame that never waits for room.
func script() string { return strings.Repeat("sudo env a=b sh -c 'rm -rf x/y | cat ~/z'; ", 1400) }

func secrets() string {
	var text strings.Builder
	for i := int64(0); text.Len() < 60_000; i++ {
		fmt.Fprintf(&text, "api_key = '%s' token: %[1]s ", strconv.FormatInt((i+1)*0x5DEECE66D1F3B7, 36)+"Zq7Xv")
	}
	return text.String()
}
