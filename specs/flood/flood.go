//go:build linux

// Package flood has one account of the sandbox flood or stall the machine-wide service and
// its gateway, for the spec and the benchmark that watch what that does to another.
package flood

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"time"

	"halofy-agent/specs/rig"
	"halofy-agent/specs/sandbox"
)

const flooder = "/usr/local/bin/flooder"

// Round is some kinds of flood at once. They are listed in flooder/kinds.go.
type Round struct {
	Name  string
	Kinds []string
}

// Rounds has every kind. Those that use up the account's connections are apart from those that need some,
// and the one that leaves a backlog is last.
func Rounds() []Round {
	return []Round{
		{"connections that say nothing", []string{"idle", "gateway-idle"}},
		{"half-sent requests and unread answers", []string{"half", "companions", "deaf", "gateway-half", "gateway-deaf"}},
		{"small requests", []string{"small", "calls", "gateway-small"}},
		{"requests that do not wait for an answer", []string{"hasty"}},
		{"the same, to the gateway", []string{"gateway-hasty"}},
		{"huge requests", []string{"huge", "gateway-huge"}},
		{"costly requests", []string{"shell", "secrets", "gateway-secrets"}},
	}
}

// Install builds the program that floods.
func Install() error {
	if !sandbox.Inside() {
		return sandbox.ErrOutside
	}
	build := exec.Command("go", "build", "-o", flooder, "halofy-agent/specs/flood/flooder")
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("building the flooder: %w: %s", err, out)
	}
	return os.Chmod(flooder, 0o755)
}

// Start returns once every kind has reached the service.
func (r Round) Start(by sandbox.Account, gateway string) (stop func(), err error) {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	cmd := by.Cmd(ctx, flooder, append([]string{gateway}, r.Kinds...)...)
	cmd.Stderr = os.Stderr
	said, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	stop = func() {
		cancel()
		_ = cmd.Wait() // it was killed
	}
	if err == nil && !bufio.NewScanner(said).Scan() {
		err = errors.New("the flood never reached the service")
	}
	return stop, err
}

// Policy denies `terraform destroy`, and turns the gateway on with Provider at a URL.
func Policy(provider string) map[string]string {
	policy := rig.NoDestroy()
	policy["privacy.rego"] = fmt.Sprintf("package halofy.privacy\ngateway := true\nupstreams := {\"anthropic\": %q}\n",
		provider)
	return policy
}

// Provider answers with the start of what it was sent, or if asked, without end.
func Provider(w http.ResponseWriter, r *http.Request) {
	start, _ := io.ReadAll(io.LimitReader(r.Body, 1024))
	_, _ = io.Copy(io.Discard, r.Body)
	_, err := w.Write(start)
	for err == nil && r.URL.Query().Has("endless") {
		_, err = w.Write(bytes.Repeat([]byte(": ping\n\n"), 4096))
	}
}

// ToolCall is what Claude Code sends its hook before it runs a command.
func ToolCall(session, id, command string) string {
	return fmt.Sprintf(`{"session_id":%q,"hook_event_name":"PreToolUse","tool_name":"Bash","tool_use_id":%q,`+
		`"tool_input":{"command":%q}}`, session, id, command)
}

// PeakMiB is the most memory that a process has had.
func PeakMiB(process *os.Process) (int, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", process.Pid))
	if err != nil {
		return 0, err
	}
	var peak int
	_, line, _ := strings.Cut(string(status), "VmHWM:")
	_, err = fmt.Sscan(line, &peak)
	return peak >> 10, err
}
