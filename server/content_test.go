package server_test

import (
	"path/filepath"
	"strings"
	"unicode/utf16"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/server/admin"
)

var _ = onEachDatabase("Published content", func(w *world) {
	var a *account
	BeforeEach(func() { a = w.signIn(ada) })
	instruct := func(team, text string) outcome {
		file := filepath.Join(folderOf(map[string]string{"rules.md": text}), "rules.md")
		return w.try("instructions", "publish", file, "--team", team)
	}
	catalog := func() protocol.Catalog { return as[protocol.Catalog](w.post(a.key, protocol.CatalogPath, struct{}{})) }
	offered := func(h protocol.Heartbeat) string {
		return as[protocol.Orders](w.post(a.device, protocol.HeartbeatPath, h)).Keys[0].Content
	}

	It("is given to a key for its own team and those above, under the version that its heartbeat names", func() {
		Expect(offered(a.heartbeat())).To(BeEmpty())
		for _, team := range []string{"acme/eng", "acme", "acme/en", "acme/eng/web", "acme/eng-tools"} {
			Expect(instruct(team, "For "+team)).To(exit(0, ""))
		}
		w.ctl("knowledge", "publish", folderOf(map[string]string{"b.md": "B", "Z/a.txt": "A"}), "--team", "acme")
		got := catalog()
		Expect(got.Check()).To(Succeed())
		Expect(got.Items).To(HaveExactElements(
			HaveField("Name", "instructions"), HaveField("Name", "Z/a.txt"), HaveField("Name", "b.md"),
			HaveField("Team", "acme/eng")))
		Expect(offered(a.heartbeat())).To(Equal(got.Version))
		Expect(as[[]string](w.post(a.key, protocol.BodiesPath, []string{got.Items[3].Digest}))).
			To(ConsistOf("For acme/eng\n"))
		Expect(w.post(a.key, protocol.BodiesPath, []string{protocol.Digest("For acme/en\n")})).To(beRefused(admin.NotFound))
		Expect(w.post(a.device, protocol.CatalogPath, struct{}{})).To(beRefused(protocol.UnknownKey))
		Expect(w.post(w.signIn(ada, event.Prompts).key, protocol.CatalogPath, struct{}{})).To(say("no consent"))
		Expect(report[[]admin.Published](w, "instructions", "list", "--team", "acme/eng")).
			To(HaveExactElements(HaveField("Team", "acme"), HaveField("Team", "acme/eng")))

		Expect(w.try("knowledge", "withdraw", "b.md", "--team", "acme/eng")).To(exit(1, "has not itself published"))
		w.ctl("knowledge", "withdraw", "b.md", "--team", "acme")
		Expect(offered(a.heartbeat())).To(And(Equal(catalog().Version), Not(Equal(got.Version))))
		Expect(w.ctl("audit", "list")).To(MatchRegexp(`content.withdraw +acme +knowledge b.md`))
	})

	It("is the same however its file was saved", func() {
		instruct("acme", "Bé kind.\nAlways.\n")
		wide := "\xff\xfe"
		for _, unit := range utf16.Encode([]rune("Bé kind.\r\nAlways.")) {
			wide += string([]byte{byte(unit), byte(unit >> 8)})
		}
		version := catalog().Version
		for _, saved := range []string{"\ufeffBé kind.\r\nAlways.\r\n\r\n", "Bé kind.\rAlways.", wide} {
			Expect(instruct("acme", saved)).To(exit(0, ""))
			Expect(catalog().Version).To(Equal(version))
		}
		Expect(instruct("acme", "B\xe9 kind.")).To(exit(1, "save it as UTF-8"))
		Expect(instruct("acme", " \n")).To(exit(1, "use `withdraw`"))
	})

	It("is refused past 16 KiB, or if a team below would then have over 64 KiB", func() {
		Expect(instruct("acme", strings.Repeat("a ", 9<<10))).To(exit(1, "the limit is 16 KiB"))
		full := strings.Repeat(" a", 8<<10)
		for _, team := range []string{"acme/a", "acme/a/b", "acme/a/b/c", "acme/a/b/c/d"} {
			Expect(instruct(team, full)).To(exit(0, ""))
		}
		Expect(instruct("acme", "Be kind.")).To(exit(1, "for acme/a/b/c/d, the instructions come to"))
		Expect(catalog().Items).To(BeEmpty())
	})

	It("is refused with every secret's place, unless that is marked as an example", func() {
		token := "ghp_" + "Zx81kQ7vT2mNc4LwPb9RyHd5Fs3JgA6eUo0i"
		publish := func(files map[string]string) outcome {
			return w.try("knowledge", "publish", folderOf(files), "--team", "acme")
		}
		Expect(publish(map[string]string{"a.md": "# A\n" + token, "b.md": token, "c.md": "Fine."})).To(And(
			exit(1, "a.md holds a secret (github-pat) in line 2"), exit(1, "b.md holds a secret")))
		Expect(catalog().Items).To(BeEmpty())
		Expect(publish(map[string]string{"a.md": token + " <!-- not-a-secret -->"})).To(exit(0, ""))
		Expect(publish(map[string]string{"a.md": `password: "` + `replace-me"` + "\nAPI_KEY=" + "ollama-local"})).
			To(exit(0, ""))
		Expect(publish(map[string]string{"a.md": `password: "` + `local-Kx82mq"`})).To(exit(1, "holds a secret"))
	})

	DescribeTable("tells a manual's stand-in from a secret", func(name, value string, code int) {
		folder := folderOf(map[string]string{"a.md": name + `"` + value + `"`})
		Expect(w.try("knowledge", "publish", folder, "--team", "acme")).To(exit(code, ""))
	},
		Entry("a numbered one", "botToken: ", "mm-token-2", 0),
		Entry("in camel case", "add --token ", "AppID:AppSecret", 0),
		Entry("with digits that only count", "botToken: ", "12345689:abc-xyz", 0),
		Entry("with a format's name", `"token": `, "base64url-token", 0),
		Entry("a variable that is set to one", "token: ", "VAULT_AUTH_METHOD=token_file", 0),
		Entry("one that repeats its name", "POSTGRES_PASSWORD=", "postgres", 0),
		Entry("but not a random one with a telling word", "botToken: ", "token-"+"Kx82mqLp9Zr4", 1),
		Entry("nor one with a random number", "botToken: ", "secret-"+"8351920467", 1),
		Entry("nor one in hexadecimal", "botToken: ", "key-"+"a8f3c2e91b", 1),
		Entry("nor a secret that somebody made up", "JWT_SECRET=", "Falcon"+"HarborSecret", 1),
		Entry("nor a key that somebody made up", "SECRET_KEY=", "falcon-prod-"+"key-2479", 1),
		Entry("nor a password made of such words", "password: ", "Super"+"Secret-2", 1),
	)

	It("takes documents under the names that people give them, and shows what --prune would withdraw", func() {
		name := "Runbook: what now?.md"
		w.ctl("knowledge", "publish", folderOf(map[string]string{name: "Call.", "aux.md": "A"}), "--team", "acme")
		Expect(catalog().Check()).To(Succeed())
		one := filepath.Join(folderOf(map[string]string{"aux.md": "A"}), "aux.md")
		Expect(w.ctl("knowledge", "publish", one, "--team", "acme", "--prune")).To(ContainSubstring("withdraw  " + name))
	})

	It("is a skill only if every host would take it", func() {
		publish := func(text string) outcome {
			folder := folderOf(map[string]string{"skill.md": text, ".git/x": "y"})
			return w.try("skills", "publish", folder, "--team", "acme")
		}
		Expect(publish("Just text.")).To(exit(1, "between two lines of ---"))
		Expect(publish("---\nname: My Skill\ndescription: A.\n---\n")).To(exit(1, "small letters"))
		Expect(publish("---\nname: halofy-knowledge\ndescription: A.\n---\n")).To(exit(1, "not a valid name"))
		Expect(publish("---\nname: deploy\n---\n")).To(exit(1, "needs a description"))
		Expect(publish("\ufeff--- \r\nname: deploy\r\ndescription: A.\r\n--- \r\nAsk ops@example.com.")).To(exit(0, ""))
		Expect(w.ctl("skills", "show", "deploy", "--team", "acme")).To(HavePrefix("==> SKILL.md <==\n---\nname: deploy\n"))
	})

	It("has receipts, which are pending until they speak of the present version", func() {
		receipts := func() []protocol.Delivery {
			return report[[]admin.Deliveries](w, "deliveries", "--team", "acme")[0].Hosts
		}
		instruct("acme", "Be kind.")
		Expect(receipts()).To(HaveEach(HaveField("State", protocol.DeliveryPending)))
		h := a.heartbeat()
		h.Accounts[0].Consent = a.SignIn.Consent
		h.Accounts[0].Deliveries = []protocol.Delivery{
			{Host: "codex", State: protocol.Synced, Version: catalog().Version},
			{Host: "claude-code", State: protocol.NeedsAttention, Reason: "/home/ada/notes"},
		}
		offered(h)
		Expect(receipts()).To(Equal(h.Accounts[0].Deliveries[:1]))
		instruct("acme", "Be brief.")
		Expect(w.ctl("deliveries", "--person", ada)).To(MatchRegexp(`codex +pending +the device has not reported`))
	})
})
