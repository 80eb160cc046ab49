package conformance_test

import (
	"context"
	"os"
	"path/filepath"
	"runtime"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/hosts"
	"halofy-agent/hosts/all"
	"halofy-agent/hosts/edit"
)

var _ = DescribeTableSubtree("A pin in settings", func(name, file, theirs string, kept ...string) {
	const corporate, address = "https://llm.example.com/v1", "127.0.0.1:787"
	var (
		host   hosts.Host
		ledger *edit.Ledger
		target hosts.Target
		path   string

		reserved bool
	)
	install := func(upstream string) *hosts.PinSetup {
		if target.Gateway = (hosts.Gateway{}); upstream != "" {
			target.Gateway = hosts.Gateway{
				Address: address, Reserved: reserved, Certificate: "/ca.pem",
				Upstreams: map[string]string{"anthropic": upstream, "openai": upstream},
			}
		}
		return hosts.CheckPin(host, target, hosts.Env{}, hosts.Install(context.Background(), ledger, host, target))
	}
	planned := func() (text string) {
		files, _ := host.Plan(target)
		for _, file := range files {
			content, _ := os.ReadFile(file.Path)
			text += string(content)
		}
		return text
	}
	BeforeEach(func() {
		host, _ = all.Named(name)
		reserved = filepath.IsAbs(file)
		ledger = edit.NewLedger(GinkgoT().TempDir())
		target = hosts.Target{Root: GinkgoT().TempDir(), Hook: []string{"/halofy-hook", name}}
		if path = target.Rooted(file); !filepath.IsAbs(file) {
			target.Profile = GinkgoT().TempDir()
			path = filepath.Join(target.Profile, file)
		} else if runtime.GOOS != "linux" {
			Skip("the paths are those of Linux")
		}
		Expect(os.MkdirAll(filepath.Dir(path), 0o755)).To(Succeed())
		Expect(os.WriteFile(path, []byte(theirs), 0o644)).To(Succeed())
	})

	It("stands in for a company's endpoint that is the upstream, and gives it back when turned off", func() {
		Expect(install("")).To(BeNil())
		unpinned := planned()
		for range 2 {
			Expect(install(corporate)).To(HaveField("State", hosts.Configured))
			Expect(planned()).To(ContainSubstring(address + "/halofy/" + name))
			for _, text := range kept {
				Expect(planned()).To(MatchRegexp(text))
			}
		}
		install("")
		Expect(planned()).To(Equal(unpinned))
		install(corporate)
		Expect(hosts.Remove(ledger, host, target)).To(Succeed())
		Expect(os.ReadFile(path)).To(BeEquivalentTo(theirs))
	})

	It("checks a certificate, or is taken out, once another account could have the port", func() {
		install(corporate)
		reserved = false
		pin := install(corporate)
		Expect(planned()).NotTo(ContainSubstring("http://127"))
		Expect(pin).To(Or(HaveField("State", hosts.Configured), HaveField("PortOpen", true)))
	})

	It("leaves alone a company's endpoint that is not, and says so", func() {
		Expect(install("https://other.example.com")).
			To(And(HaveField("State", hosts.Blocked), HaveField("Remedy", ContainSubstring("upstreams"))))
		Expect(planned()).To(And(ContainSubstring("halofy-hook"), Not(ContainSubstring(address))))
	})
},
	Entry("of Claude Code", "claude-code", "/etc/claude-code/managed-settings.json", claudeEndpoint, "allowedProviders"),
	Entry("of an account's Claude Code", "claude-code", "settings.json", claudeEndpoint, `https://127`, "/ca.pem"),
	Entry("of Codex", "codex", "/etc/codex/requirements.toml", codexEndpoint, `(?s)CORP_KEY.*CORP_KEY`),
)

const (
	claudeEndpoint = "{\r\n  \"env\": {\"ANTHROPIC_BASE_URL\": \"https://LLM.example.com/\"}\r\n}\r\n"
	codexEndpoint  = "model_provider = 'corp' # ours\n\n[model_providers.corp]\n" +
		"base_url = 'https://llm.example.com/v1'\n" +
		"env_key = 'CORP_KEY'\nrequest_max_retries = 2\nhttp_headers = { X-Team = 'eng' }\n"
)

var _ = DescribeTable("A proxy is in the way of the gateway",
	func(proxied bool, vars map[string]string) {
		Expect(hosts.Env{Vars: vars}.Proxied("HTTP_PROXY")).To(Equal(proxied))
	},
	Entry("not if there is none", false, map[string]string{"NO_PROXY": "example.com"}),
	Entry("if only localhost is excepted", true, map[string]string{"http_proxy": "set", "NO_PROXY": "localhost"}),
	Entry("not if its address is", false, map[string]string{"HTTP_PROXY": "set", "no_proxy": "localhost, 127.0.0.1"}),
	Entry("if the two lists disagree", true, map[string]string{"HTTP_PROXY": "set", "no_proxy": "*", "NO_PROXY": "a"}),
)
