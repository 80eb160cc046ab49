// Mockmodel serves the mock model of hosts/review on loopback, for trying a real
// host by hand. It prints its address, and runs until it is interrupted:
//
//	mockmodel -port 4000 &
//	ANTHROPIC_BASE_URL=http://127.0.0.1:4000 ANTHROPIC_API_KEY=dummy claude --allowedTools=Bash \
//		-p 'Hello. MOCK:[{"say":"Looking."},{"run":"ls"},{"say":"Done."}]'
//	curl http://127.0.0.1:4000/mock/exchanges
//
// The prompt is the script. With -h it lists the steps, and the command line
// that points each host at the mock.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"halofy-agent/hosts"
	"halofy-agent/hosts/all"
	"halofy-agent/hosts/review"
)

const usage = `Usage: mockmodel [-port N]

Serves Anthropic Messages and OpenAI Responses on 127.0.0.1, and prints its address.
The port is 4000 unless given; 0 picks a free one.

A prompt scripts its turn with MOCK: and a JSON array of steps:

  {"say": "text"}                   a reply; the final one if no action follows
  {"run": "ls; exit 3"}             run a shell command
  {"read": "/abs/path"}             read a file
  {"tool": "NAME", "input": {...}}  call any tool; a string is the input of a free-form tool
  {"agent": [STEPS]}                start a subagent, and wait for it
  {"fail": 400}                     answer with an HTTP error
  {"stall": 2.5}                    hold the next response back, in seconds
  {"bill": 990000}                  the next response's input tokens; this many cause compaction

GET /mock/exchanges gives every request, and what was billed for each and in all.

Run a host in a throwaway home, with the prompt on standard input:

  echo 'Hello. MOCK:[{"say":"Looking."},{"run":"ls"},{"say":"Done."}]' |
`

func main() {
	port := flag.Uint("port", 4000, "")
	flag.Usage = func() {
		fmt.Fprint(os.Stderr, usage)
		for _, host := range all.Hosts() {
			if host, ok := host.(hosts.Reviewable); ok {
				fmt.Fprint(os.Stderr, example(host))
			}
		}
	}
	flag.Parse()
	if flag.NArg() > 0 || *port > math.MaxUint16 {
		flag.Usage()
		os.Exit(2)
	}
	model, err := review.Start(uint16(*port), all.Hosts())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(model.URL)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	<-ctx.Done()
}

// example returns the shell command that runs a host against the default port.
func example(host hosts.Reviewable) string {
	launch := host.Driver().Launch(hosts.Trial{Model: "http://127.0.0.1:4000"})
	return fmt.Sprintf("\n  %s %s '%s'\n",
		strings.Join(launch.Env, " "), host.Spec().Program.Command, strings.Join(launch.Args, "' '"))
}
