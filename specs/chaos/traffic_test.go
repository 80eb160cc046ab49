//go:build native

package chaos_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"

	"halofy-agent/protocol/memory"
	"halofy-agent/specs/rig"
	"halofy-agent/specs/sandbox"
)

const claudeHooks = "/etc/claude-code/managed-settings.d/50-halofy.json"

// gatewayURL returns where Claude Code is pinned, or "".
func gatewayURL() string {
	settings, _ := os.ReadFile(claudeHooks)
	return gjson.GetBytes(settings, "env.ANTHROPIC_BASE_URL").Str
}

// askModel sends a request through the gateway, from a socket of the account's. Its session is not
// among the host's, since the model chooses the usage.
func (h *host) askModel(account sandbox.Account, d dice) {
	c := (&host{env: h.env}).open(account)
	c.start()
	defer c.end()
	request := fmt.Sprintf(`{"model":"claude-opus-5-5","stream":true,"messages":[{"role":"user","content":"%d%s"}]}`,
		d.Int(), strings.Repeat(" and so on", d.IntN(500)))
	Expect(mustRun(account, "curl", "--silent", "--show-error", "--fail-with-body", "--data-binary", request,
		"--header", "X-Claude-Code-Session-Id: "+c.ID, gatewayURL()+"/v1/messages",
	)).To(ContainSubstring("message_stop"))
}

// startProxy runs the account's memory tools, as a host would.
func startProxy(account sandbox.Account) (proxy rig.Proxy, pid int) {
	GinkgoHelper()
	cmd := account.Cmd(context.Background(), agent, "mcp", "--host", "claude-code")
	cmd.Dir = account.Path("project")
	client := mcp.NewClient(&mcp.Implementation{Name: "chaos", Version: "1"}, nil)
	session, err := client.Connect(context.Background(), &mcp.CommandTransport{Command: cmd}, nil)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(session.Close)
	return rig.Proxy{ClientSession: session}, cmd.Process.Pid
}

func remember(proxy rig.Proxy, d dice) {
	note := fmt.Sprintf("Build %d needs a clean cache.", d.Int())
	Expect(proxy.Call(memory.Write, rig.Fields{"scope": "user", "content": note})).To(ContainSubstring(`"id"`))
	Expect(proxy.Call(memory.Search, rig.Fields{"query": note})).To(ContainSubstring("clean cache"))
}

// work keeps a device as busy as a few people would, with an administrator who cannot leave it alone.
// Each job comes about once in its number of beats.
func (d *device) work(c *crew, h *host, proxy rig.Proxy, beat time.Duration) {
	for _, account := range d.accounts {
		for range 3 {
			c.repeat(beat, func(ctx context.Context, dice dice) { h.converse(ctx, dice, account) })
		}
		c.repeat(4*beat, func(_ context.Context, dice dice) { h.askModel(account, dice) })
		c.repeat(20*beat, func(_ context.Context, dice dice) {
			mustRun(account, agent, pick(dice, []string{"status", "usage", "activity"}))
		})
	}
	c.repeat(5*beat, func(_ context.Context, dice dice) { remember(proxy, dice) })
	c.repeat(30*beat, func(_ context.Context, dice dice) { Expect(d.publishPolicy(dice.Int())).To(Succeed()) })
	c.repeat(30*beat, func(_ context.Context, dice dice) { Expect(d.publishContent(dice.Int())).To(Succeed()) })
	c.repeat(20*beat, func(_ context.Context, dice dice) {
		d.ctl(pick(dice, [][]string{{"devices", "list"}, {"usage"}, {"deliveries"}, {"people", "list"}})...)
	})
}
