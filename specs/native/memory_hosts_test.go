//go:build native

package native_test

import (
	"context"
	"encoding/json"
	"os/exec"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"

	"halofy-agent/hosts"
	"halofy-agent/hosts/all"
	"halofy-agent/hosts/review"
	"halofy-agent/specs/sandbox"
)

var _ = DescribeTable("A memory is saved",
	func(name, tool string) {
		f, alice := newManagedFleet(), addAccount("alice")
		path, err := sandbox.HostPath("hosts")
		Expect(err).NotTo(HaveOccurred())
		host, _ := all.Named(name)
		f.model, err = review.Start(0, []hosts.Host{host}) // some hosts have the tool by which another is known
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(f.model.Close)
		driver := host.(hosts.Reviewable).Driver()
		ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
		defer cancel()
		command := func(ctx context.Context, args ...string) *exec.Cmd {
			return alice.Cmd(ctx, "env", append([]string{"PATH=" + path, host.Spec().Program.Command}, args...)...)
		}
		launch := driver.Launch(hosts.Trial{Model: f.model.URL, Home: alice.Home, Project: alice.Home})
		for file, text := range launch.Files {
			Expect(alice.WriteFile(file, text)).To(Succeed())
		}
		for _, args := range launch.Setup {
			Expect(command(ctx, args...).Run()).To(Succeed())
		}
		Expect(f.Publish(onlyApprovedServers())).To(Succeed())
		claim, err := f.Claim("alice@example.com", "acme/eng")
		Expect(err).NotTo(HaveOccurred())
		Expect(withHosts(alice, "hosts", "halofy-agent login --consent all --hosts "+name+" --claim "+claim)).
			To(HaveField("Exit", 0))

		turn := review.Turn{Text: "Remember.", Home: alice.Home, Project: alice.Home, Script: review.Script{
			{Tool: tool, Input: json.RawMessage(`{"scope":"assistant","content":"Staging is in Tromso."}`)},
		}}
		if name == "pi" { // its driver lists the tools that may be used
			turn.Args = []string{"--tools", "ls," + tool}
		}
		result, err := f.model.Run(ctx, driver, command, turn)
		Expect(err).NotTo(HaveOccurred())
		exchanges := f.model.Exchanges()
		Expect(exchanges).NotTo(BeEmpty(), result.Stderr)
		Expect(exchanges.Containing("alice@example.com/"+name)).
			NotTo(BeEmpty(), gjson.Get(exchanges[len(exchanges)-1].Body, `messages.#(role=="tool").content`).Raw)
		Expect(f.Ctl("memory", "list")).To(ContainSubstring("Tromso"))
		Expect(mustRun(alice, `halofy-agent logout; grep -rlsI -e --machine . --include='*mcp*.json' --include=settings.json \
			--include='open*.json' --include=halofy-memory.js || true`)).NotTo(ContainSubstring("./"))
	},
	EntryDescription("by %s, with %s"),
	Entry(nil, "gemini-cli", "mcp_halofy_mem_write"),
	Entry(nil, "copilot-cli", "halofy-mem_write"),
	Entry(nil, "cline", "halofy__mem_write"),
	Entry(nil, "opencode", "halofy_mem_write"),
	Entry(nil, "openclaw", "halofy__mem_write"),
	Entry(nil, "pi", "halofy_mem_write"),
)
