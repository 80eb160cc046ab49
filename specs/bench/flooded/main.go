//go:build linux

// Command flooded is the part flood of `make bench`. In the sandbox, it times one account's
// hooks and model requests while another floods the service, as a ratio to when all is quiet.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"halofy-agent/agent/adapters"
	"halofy-agent/agent/ipc"
	"halofy-agent/hosts"
	"halofy-agent/specs/flood"
	"halofy-agent/specs/rig"
	"halofy-agent/specs/sandbox"
)

// spell is how long each round is timed for. In that time an account that has been barred is let back in twice.
const spell = 11 * time.Second

func main() {
	bin := flag.String("bin", "bin", "the folder with the built programs")
	flag.Parse()
	sandbox.Enter() // whatever is started below ends with it
	if err := run(*bin); err != nil {
		fmt.Fprintln(os.Stderr, "flooded:", err)
		os.Exit(1)
	}
}

func run(bin string) error {
	programs, _ := filepath.Glob(filepath.Join(bin, "halofy*"))
	provider := httptest.NewServer(http.HandlerFunc(flood.Provider))
	server := &rig.Server{Programs: "/usr/local/bin", Dir: "/run/server"}
	if err := errors.Join(sandbox.Install(programs...), flood.Install(), server.Start()); err != nil {
		return err
	}
	token, err := server.Ctl("devices", "token")
	service := sandbox.Root().Cmd(context.Background(), "halofy-agent", "service", "run")
	if err = errors.Join(err, server.Publish(flood.Policy(provider.URL)),
		sandbox.Root().WriteFile("/etc/halofy/agent.yaml", "server: "+server.URL+"\nenroll_token: "+token+"\n"),
		service.Start()); err != nil {
		return err
	}
	gateway := ""
	for deadline := time.Now().Add(time.Minute); gateway == "" && time.Now().Before(deadline); {
		time.Sleep(100 * time.Millisecond)
		gateway = adapters.Gateway(ipc.Place{}).Address
	}
	alice, errAlice := signIn(server, "alice")
	bob, errBob := signIn(server, "bob")
	if err := errors.Join(errAlice, errBob); err != nil {
		return err
	}

	quiet, err := measure(alice, gateway)
	if err != nil {
		return err
	}
	fmt.Printf("\n%-42s %9s %9s %9s %9s\n", "One account, while another floods", "hook p50", "hook p99", "gateway", "peak")
	fmt.Printf("%-42s %6.1f ms %6.1f ms %6.1f ms\n",
		"quiet; the gateway's includes starting curl", quiet[0], quiet[1], quiet[2])
	for _, round := range append([]flood.Round{
		{Name: "no flood, but a busy core", Kinds: []string{"spin"}},
		{Name: "no flood, but every core busy", Kinds: []string{"spin-all"}},
	}, flood.Rounds()...) {
		stop, err := round.Start(bob, gateway)
		var loud times
		if err == nil {
			loud, err = measure(alice, gateway)
		}
		stop()
		peak, errPeak := flood.PeakMiB(service.Process)
		if err := errors.Join(err, errPeak); err != nil {
			return fmt.Errorf("%s: %w", round.Name, err)
		}
		fmt.Printf("%-42s %8.1fx %8.1fx %8.1fx %5d MiB\n",
			round.Name, loud[0]/quiet[0], loud[1]/quiet[1], loud[2]/quiet[2], peak)
	}
	return nil
}

func signIn(server *rig.Server, name string) (sandbox.Account, error) {
	account, errAccount := sandbox.AddAccount(name)
	claim, errClaim := server.Claim(name+"@example.com", "acme/eng")
	if err := errors.Join(errAccount, errClaim); err != nil {
		return account, err
	}
	_, err := timed(account, "", "",
		"halofy-agent", "login", "--consent", "all", "--hosts", "claude-code", "--claim", claim)
	return account, err
}

// times are the median and the 99th percentile of a hook, and the median of a model request, in milliseconds.
type times [3]float64

func measure(account sandbox.Account, gateway string) (times, error) {
	var hooks, requests []float64
	url := hosts.PinURL("http", gateway, "claude-code", "anthropic") + "/v1/messages"
	for start := time.Now(); time.Since(start) < spell; {
		call := flood.ToolCall("timed", fmt.Sprint(time.Now().UnixNano()), "terraform destroy")
		took, err := timed(account, call, "Use the pipeline.", "halofy-hook", "claude-code", "PreToolUse")
		if hooks = append(hooks, took); err == nil && len(hooks)%4 == 1 {
			took, err = timed(account, "", "hello", "curl", "--silent", "--data", `{"system":"hello"}`, url)
			requests = append(requests, took)
		}
		if err != nil {
			return times{}, err
		}
	}
	slices.Sort(hooks)
	slices.Sort(requests)
	return times{hooks[len(hooks)/2], hooks[len(hooks)*99/100], requests[len(requests)/2]}, nil
}

func timed(account sandbox.Account, stdin, want string, args ...string) (milliseconds float64, err error) {
	start := time.Now()
	result, err := account.Run(sandbox.Command{Args: args, Stdin: stdin})
	if err == nil && (result.Exit != 0 || !strings.Contains(result.Stdout, want)) {
		err = fmt.Errorf("%s answered %q", args[0], result.Stdout+result.Stderr)
	}
	return time.Since(start).Seconds() * 1000, err
}
