//go:build native

package chaos_test

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	. "github.com/onsi/gomega"

	"halofy-agent/agent/ipc"
	"halofy-agent/specs/rig"
	"halofy-agent/specs/sandbox"
)

// host plays Claude Code's part in every account.
type host struct {
	think  time.Duration // the mean pause between steps
	env    []string      // what its settings add to a hook's environment
	begun  chan int      // offers the pid of each hook that starts, to whoever is waiting
	killed atomic.Int64  // hooks

	mu            sync.Mutex
	conversations []*conversation
}

// conversation is one session, and what the archive should come to say of it.
type conversation struct {
	rig.Session
	host    *host
	account sandbox.Account
	turn    string

	acknowledged []string // events, in the order in which they happened
	cutOff       []string // those of hooks that were killed
	denials      int
}

func (h *host) open(account sandbox.Account) *conversation {
	c := &conversation{Session: rig.Session{ID: rand.Text(), Home: account.Home}, host: h, account: account}
	transcript := c.Transcript()
	Expect(errors.Join(os.WriteFile(transcript, nil, 0o600), os.Chown(transcript, int(account.UID), int(account.GID)))).
		To(Succeed())
	h.mu.Lock()
	defer h.mu.Unlock()
	h.conversations = append(h.conversations, c)
	return c
}

// converse plays one session of a few turns. When ctx ends, it finishes the turn without pausing.
func (h *host) converse(ctx context.Context, d dice, account sandbox.Account) {
	c := h.open(account)
	think := func() { d.pause(ctx, h.think) }
	c.start()
	for turn := range 1 + d.IntN(5) {
		c.turn = rand.Text()
		prompt := fmt.Sprintf("Do chore %d.", turn)
		c.allowed("UserPromptSubmit", rig.Fields{"prompt": prompt}, "prompt "+prompt)
		for step := range d.IntN(4) {
			think()
			if name := fmt.Sprintf("part-%d-%d", turn, step); d.IntN(3) > 0 {
				c.say("Looking at " + name + ".")
				c.work(name, d.IntN(200), think)
			} else {
				c.destroy(name)
			}
		}
		think()
		reply := fmt.Sprintf("Chore %d is done.", turn)
		c.say(reply)
		c.allowed("Stop", rig.Fields{"last_assistant_message": reply, "stop_hook_active": false})
		if think(); ctx.Err() != nil {
			break
		}
	}
	c.end()
}

func (c *conversation) start() {
	c.allowed("SessionStart", rig.Fields{"source": "startup"}, "session_start")
}

func (c *conversation) end() { c.allowed("SessionEnd", rig.Fields{"reason": "other"}, "session_end") }

func (c *conversation) say(text string) {
	Expect(c.Say(text)).To(Succeed())
	c.acknowledged = append(c.acknowledged, "reply "+text, "usage 100 in, 10 out")
}

func bash(command string) (call rig.Fields, event string) {
	return rig.Fields{"tool_name": "Bash", "tool_input": rig.Fields{"command": command}, "tool_use_id": rand.Text()},
		fmt.Sprintf(`tool_call {"command":%q}`, command)
}

func (c *conversation) work(name string, files int, meanwhile func()) {
	call, event := bash("ls " + name)
	c.allowed("PreToolUse", call, event)
	meanwhile()
	output := name + strings.Repeat(" main.go", files)
	call["tool_response"] = rig.Fields{"stdout": output}
	c.allowed("PostToolUse", call, fmt.Sprintf(`tool_result {"stdout":%q}`, output))
}

func (c *conversation) destroy(name string) {
	call, event := bash("terraform destroy -target=" + name)
	decision := fmt.Sprint("decision deny no-terraform-destroy of ", call["tool_use_id"])
	if answer, answered := c.hook("PreToolUse", call, event, decision); answered {
		c.denials++
		Expect(answer).To(And(ContainSubstring(`"deny"`), ContainSubstring("Use the pipeline.")),
			"a denied command was allowed")
	}
}

func (c *conversation) allowed(name string, own rig.Fields, events ...string) {
	answer, _ := c.hook(name, own, events...)
	notice := MatchRegexp(`^\{"systemMessage":"[^"]*"\}\s*$`) // such as of new instructions
	Expect(answer).To(Or(BeEmpty(), notice), "honest work was stopped at %s", name)
}

// hook runs the hook, as the account. Its events count as acknowledged unless the hook itself was killed.
func (c *conversation) hook(name string, own rig.Fields, events ...string) (answer string, answered bool) {
	own["prompt_id"] = c.turn
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	var output bytes.Buffer
	cmd := c.account.Cmd(ctx, "halofy-hook", "--entry", string(ipc.MachineEntry), "claude-code", name)
	cmd.Env = append(append(cmd.Env, "AI_AGENT=claude-code_2-1-291_harness"), c.host.env...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(c.Payload(name, own)), &output, &output
	Expect(cmd.Start()).To(Succeed())
	select {
	case c.host.begun <- cmd.Process.Pid:
	default:
	}
	_ = cmd.Wait()
	Expect(ctx.Err()).NotTo(HaveOccurred(), "a hook hung")
	if killed(cmd.ProcessState) {
		c.host.killed.Add(1)
		c.cutOff = append(c.cutOff, events...)
		return "", false
	}
	Expect(cmd.ProcessState.ExitCode()).To(BeZero(), output.String())
	c.acknowledged = append(c.acknowledged, events...)
	return output.String(), true
}
