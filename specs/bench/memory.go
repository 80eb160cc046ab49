//go:build unix

package main

import (
	"context"
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"halofy-agent/agent/uplink"
	"halofy-agent/protocol/memory"
	"halofy-agent/specs/rig"
)

// memory times the proxy and its tools, on each database.
func (b *bench) memory() error {
	columns, err := b.memoryOn("SQLite", "")
	if err != nil {
		return err
	}
	url, err := b.newDatabase()
	if url != "" {
		var more []column
		more, err = b.memoryOn("PostgreSQL", url)
		columns = append(columns, more...)
	}
	if err == nil {
		b.worstFirst("MCP tools", "a ping of the proxy", columns...)
	}
	return err
}

// memoryOn has a server and a device of its own, and returns the times of the tools with few memories and with many.
func (b *bench) memoryOn(name, database string) (columns []column, err error) {
	dir := filepath.Join(b.device.Dir, name)
	server := &rig.Server{
		Programs: b.device.Programs, Dir: filepath.Join(dir, "server"), Args: []string{"--database", database},
	}
	defer server.Stop()
	device := &rig.Device{Programs: b.device.Programs, Dir: dir}
	defer device.Kill()
	if err := errors.Join(server.Start(), device.Start()); err != nil {
		return nil, err
	}
	key, err := signUp(server, "direct@example.com", "acme/eng")
	if err = errors.Join(err, device.Login(server, "you@example.com", "all")); err != nil {
		return nil, err
	}
	proxy, err := device.Proxy(device.Home("project"), "--host", "claude-code")
	if err != nil {
		return nil, err
	}
	defer proxy.Close()

	fmt.Printf("\n%-46s %8s %8s  %s\n", "Memory on "+name+", in ms", "median", "p95", "target")
	if err := errors.Join(proxyStart(device), proxyCall(server, proxy, key)); err != nil {
		return nil, err
	}
	few, err := timeTools(proxy)
	if err == nil {
		err = searchMemories(server, database, proxy)
	}
	many, failed := timeTools(proxy)
	return []column{{"few, " + name, few}, {"100,000, " + name, many}}, errors.Join(err, failed)
}

// lap adds to a runner's times how long something takes.
func (r *runner) lap(do func() error) error {
	start := time.Now()
	err := do()
	r.times = append(r.times, time.Since(start))
	return err
}

func (r *runner) show(name, target string) {
	fmt.Printf("%-46s %8.2f %8.2f  %s\n", name, r.percentile(50), r.percentile(95), target)
}

// proxyStart times a whole process: it starts, is initialized, lists its tools and exits.
func proxyStart(device *rig.Device) error {
	const opening = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25"}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/list"}
`
	r := &runner{
		argv: []string{device.Programs.Path("halofy-agent"), "mcp", "--host", "claude-code"},
		env:  device.Env(), check: saying(memory.Search),
	}
	err := race(200, func(int) string { return opening }, r)
	if err == nil {
		r.show("the proxy starts, lists its tools and exits", "under 20")
	}
	return err
}

// proxyCall makes the same search in turn through the proxy and the service, and straight to the server.
func proxyCall(server *rig.Server, proxy rig.Proxy, key ed25519.PrivateKey) error {
	client, err := uplink.New(uplink.Options{Server: server.URL})
	if err != nil {
		return err
	}
	_, err = proxy.Call(memory.Write, rig.Fields{"scope": "team", "content": strings.Repeat("Deploy by pipeline. ", 20)})
	query := rig.Fields{"query": "how do we deploy"}
	arguments, _ := json.Marshal(query)
	var through, direct runner
	for i := 0; i < 1000 && err == nil; i++ {
		err = errors.Join(through.lap(func() error {
			return saying("pipeline")(proxy.Call(memory.Search, query))
		}), direct.lap(func() error {
			answer, err := client.Tool(context.Background(), key, "claude-code", "", memory.Search, arguments)
			return saying("pipeline")(answer.Text, err)
		}))
	}
	if err == nil {
		direct.show("a signed call, straight to the server", "")
		through.show("the same through the proxy and the service", "")
		fmt.Printf("%-46s %8.2f %8.2f  under 2\n", "what they add",
			through.percentile(50)-direct.percentile(50), through.percentile(95)-direct.percentile(95))
	}
	return err
}
