package policy_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"halofy-agent/policy"
	"halofy-agent/policy/bundle"
	"halofy-agent/protocol/event"
)

type benchmark struct {
	name string
	src  bundle.Source
}

func benchmarks(b *testing.B) []benchmark {
	examples, err := bundle.ReadDir("../rego/examples")
	if err != nil {
		b.Fatal(err)
	}
	many := func(n int, test string) bundle.Source {
		var rules strings.Builder
		for i := range n {
			fmt.Fprintf(&rules, `deny contains {"id": "rule-%d", "message": "No."} if {
				some command in input.tool.commands
				`+test+"\n}\n", i, i)
		}
		return source("tool", rules.String())
	}
	const terraform = "command.argv[0] == \"tool%d\"\n\"destroy\" in command.argv"
	return []benchmark{
		{"default", nil},
		{"examples", examples},
		{"5 rules", many(5, terraform)},
		{"200 rules", many(200, terraform)},
		{"200 rules that cannot be skipped", many(200, `lower(command.argv[0]) == "tool%d"`)},
	}
}

func mustLoad(b *testing.B, src bundle.Source) *policy.Engine {
	e, err := policy.New(b.Context(), policy.Options{Release: based(src), Reviews: reviewed})
	if err != nil {
		b.Fatal(err)
	}
	return e
}

func BenchmarkDecide(b *testing.B) {
	q := running("cd app && go test ./... 2>&1 | tail -n 20")
	for _, bench := range benchmarks(b) {
		b.Run(bench.name, func(b *testing.B) {
			e := mustLoad(b, bench.src)
			b.ReportAllocs()
			for b.Loop() {
				if d := e.Decide(b.Context(), q); d.Outcome != event.Allow {
					b.Fatal(d)
				}
			}
		})
	}
}

// BenchmarkDefault is what the default policy costs on everyday calls of each sort.
func BenchmarkDefault(b *testing.B) {
	file := func(kind event.Kind) policy.Question {
		return calling(event.Call{Kind: kind, Paths: []string{"src/main.go"}, Input: []byte(`{"file_path":"src/main.go"}`)})
	}
	e := mustLoad(b, nil)
	for name, q := range map[string]policy.Question{
		"read": file(event.Read), "write": file(event.Write), "mcp": calling(event.Call{Kind: event.MCP, Server: "github"}),
		"commit": running("git add -A && git commit -m 'Fix it'"), "push": running("git push origin HEAD"),
		"remove": running("rm -rf node_modules"), "redirect": running("make > build.log 2>&1"),
		"tool under a limit":   under(limited(daily(50, 1)), "tool"),
		"prompt under a limit": under(limited(daily(50, 1)), "prompt"),
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				e.Decide(b.Context(), q)
			}
		})
	}
}

// BenchmarkNew includes the first decision, which compiles the default rules.
func BenchmarkNew(b *testing.B) {
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // pools empty on the second
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc) / 1024
	}
	for _, bench := range benchmarks(b) {
		b.Run(bench.name, func(b *testing.B) {
			var e *policy.Engine
			before := heap()
			b.ReportAllocs()
			for b.Loop() {
				e = mustLoad(b, bench.src)
				e.Decide(b.Context(), running("ls"))
			}
			b.ReportMetric(heap()-before, "KiB-kept")
			runtime.KeepAlive(e)
		})
	}
}
