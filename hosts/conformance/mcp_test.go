package conformance_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/goccy/go-yaml"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/pelletier/go-toml/v2"

	"halofy-agent/hosts"
	"halofy-agent/hosts/all"
	"halofy-agent/hosts/edit"
)

var _ = Describe("The memory tools", func() {
	for _, host := range all.Hosts() {
		Describe("in "+host.Spec().Title, func() { describeRegistration(host) })
	}
})

func describeRegistration(host hosts.Host) {
	const owner, agent = "mcp", "/opt/halofy tools/halofy-agent"
	var (
		root   string
		target hosts.Target
		ledger *edit.Ledger
		file   edit.File
	)
	register := func() error {
		files, err := hosts.PlanMCP(host, target)
		if err == nil {
			_, err = ledger.Apply(context.Background(), owner, "", files...)
		}
		return err
	}
	remove := func() { Expect(ledger.Remove(context.Background(), owner)).To(Succeed()) }
	// save writes the host's settings with these servers, as its own program might.
	save := func(servers map[string]any) {
		var settings any = servers
		for key := file.Entries[0].Key; len(key) > 1; key = key[:len(key)-1] {
			settings = map[string]any{key[len(key)-2]: settings}
		}
		marshal := map[edit.Format]func(any) ([]byte, error){edit.TOML: toml.Marshal, edit.YAML: yaml.Marshal}[file.Format]
		if marshal == nil {
			marshal = func(v any) ([]byte, error) { return json.MarshalIndent(v, "", "\t") }
		}
		text, err := marshal(settings)
		Expect(err).NotTo(HaveOccurred())
		Expect(os.MkdirAll(filepath.Dir(file.Path), 0o700)).To(Succeed())
		Expect(os.WriteFile(file.Path, text, 0o600)).To(Succeed())
	}
	servers := func() map[string]any {
		settings, err := edit.Read(file.Path, file.Format)
		Expect(err).NotTo(HaveOccurred())
		table, key := map[string]any(settings), file.Entries[0].Key
		for _, name := range key[:len(key)-1] {
			table, _ = table[name].(map[string]any)
		}
		return table
	}
	BeforeEach(func() {
		root, ledger = GinkgoT().TempDir(), edit.NewLedger(GinkgoT().TempDir())
		target = targetIn(root, host.Spec(), false)
		target.Service.Companion = []string{agent, "companion", "--until-idle", "--machine"}
		files, err := hosts.PlanMCP(host, target)
		Expect(err).NotTo(HaveOccurred())
		Expect(files).To(HaveLen(1))
		file = files[0]
	})

	It("start the proxy for that host, and leave no file behind", func() {
		Expect(register()).To(Succeed())
		Expect(os.ReadFile(file.Path)).To(MatchRegexp(`(?s)mcp.+--host.+` + host.Spec().Name + `.+--machine`))
		Expect(os.ReadFile(file.Path)).To(ContainSubstring(agent))
		remove()
		Expect(filesIn(root)).To(BeEmpty())
	})

	if host.Spec().Name == "pi" { // it has no list of servers
		return
	}
	theirs := map[string]any{"command": "notes", "args": []any{"mcp"}}

	It("go beside the person's own servers, and go again byte for byte", func() {
		save(map[string]any{"notes": theirs})
		before := filesIn(root)
		Expect(register()).To(Succeed())
		Expect(servers()).To(And(HaveLen(2), HaveKeyWithValue("notes", theirs), HaveKey("halofy")))
		remove()
		Expect(filesIn(root)).To(Equal(before))
	})

	It("leave another server of their name alone, and say so", func() {
		Expect(register()).To(Succeed())
		save(map[string]any{"halofy": theirs})
		before := filesIn(root)
		Expect(register()).To(MatchError(ContainSubstring("is not Halofy's")))
		Expect(filesIn(root)).To(Equal(before))
		remove()
		Expect(servers()).To(Equal(map[string]any{"halofy": theirs}))
	})

	It("keep what the host adds to their entry, follow the program when it moves, and still go whole", func() {
		Expect(register()).To(Succeed())
		ours := servers()["halofy"].(map[string]any)
		ours["tools"] = map[string]any{"mem_write": map[string]any{"approval_mode": "approve"}}
		save(map[string]any{"halofy": ours, "notes": theirs})
		before := filesIn(root)
		Expect(register()).To(Succeed())
		Expect(filesIn(root)).To(Equal(before))

		target.Service.Companion[0] = "/usr/bin/halofy-agent"
		Expect(register()).To(Succeed())
		Expect(os.ReadFile(file.Path)).To(And(ContainSubstring("/usr/bin/"), ContainSubstring("approval_mode")))
		remove()
		Expect(servers()).To(Equal(map[string]any{"notes": theirs}))
	})
}
