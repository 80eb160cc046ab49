package edit_test

import (
	"os"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/hosts/edit"
)

var _ = Describe("Entries", func() {
	DescribeTable("are laid out like the file around them",
		func(format edit.Format, before, after string) {
			d := newDesk(format)
			d.save(before)
			d.apply(value(true, "features", "on"))
			Expect(d.text()).To(Equal(after))
		},
		Entry("tabs and CRLF", edit.JSON, "{\r\n\t\"a\": 1\r\n}\r\n",
			"{\r\n\t\"a\": 1,\r\n\t\"features\": {\r\n\t\t\"on\": true\r\n\t}\r\n}\r\n"),
		Entry("one line", edit.JSON, `{"a": 1}`, `{"a": 1, "features": {"on":true}}`),
		Entry("a comment, which stays by its setting", edit.JSONC, "{\"features\": {\n  \"a\": 1 // why\n}}",
			"{\"features\": {\n  \"a\": 1, // why\n  \"on\": true\n}}"),
		Entry("a new table", edit.TOML, "a = 1\n", "a = 1\n\n[features]\non = true\n"),
		Entry("a table", edit.TOML, "[features]\na = 1 # why\n\n[b]\n", "[features]\na = 1 # why\non = true\n\n[b]\n"),
		Entry("dotted keys", edit.TOML, "features.a = 1\n[b]\n", "features.a = 1\nfeatures.on = true\n[b]\n"),
		Entry("an inline table", edit.TOML, "features = { a = 1 }\n", "features = { a = 1, on = true }\n"),
	)

	DescribeTable("are not put in a file that is faulty",
		func(format edit.Format, text, cause string) {
			d := newDesk(format)
			d.save(text)
			_, err := d.try("us", hook("Stop", "/ours"))
			Expect(err).To(beObstacle(cause))
			Expect(err.Error()).NotTo(ContainSubstring("secret"))
			Expect(d.text()).To(Equal(text))
			Expect(d.ledgerPath()).NotTo(BeAnExistingFile())
		},
		Entry("cut off", edit.JSON, "{\n\"key\": \"secret\",\n", "line 3"),
		Entry("a comment in strict JSON", edit.JSON, "// secret\n{}", "line 1"),
		Entry("UTF-16", edit.JSON, "\xff\xfe{\x00}\x00", "UTF-8"),
		Entry("no object", edit.JSON, `["secret"]`, "object of settings"),
		Entry("text for a table", edit.JSON, `{"hooks": "secret"}`, "hooks is not a table"),
		Entry("a table for a list", edit.TOML, "[hooks.Stop]\n", "hooks.Stop is not a list"),
		Entry("a bare word", edit.TOML, "a = 1\nkey = secret\n", "line 2"),
		Entry("deep JSON", edit.JSON, `{"a":`+strings.Repeat("[", 1<<20), "not valid JSON"),
		Entry("deep JSONC", edit.JSONC, `{"a":`+strings.Repeat("[", 1<<20), "nested"),
		Entry("deep TOML", edit.TOML, `a = `+strings.Repeat("[", 1<<20), "not valid TOML"),
	)

	Describe("that override a value", func() {
		var d *desk
		pin := value(true, "features", "on")
		BeforeEach(func() {
			d = newDesk(edit.TOML)
			d.save("key = 'secret'\n[features]\non = false # ours to decide\n")
			d.apply(pin)
		})

		It("restore it, with no copy of the file in the ledger", func() {
			Expect(d.text()).To(HaveSuffix("on = true # ours to decide\n"))
			Expect(os.ReadFile(d.ledgerPath())).NotTo(ContainSubstring("secret"))
			d.remove()
			Expect(d.text()).To(HaveSuffix("on = false # ours to decide\n"))
		})

		It("restore the latest that someone set", func() {
			d.save("features.on = 'no'\n")
			d.apply(pin)
			d.remove()
			Expect(d.text()).To(Equal("features.on = 'no'\n"))
		})

		It("leave one that someone has changed since", func() {
			d.save("features.on = 'maybe'\n")
			d.remove()
			Expect(d.text()).To(Equal("features.on = 'maybe'\n"))
		})
	})

	Describe("in a list", func() {
		const ours, theirs = `{"hooks":[{"command":"/ours"}]}`, `{"hooks":[{"command":"theirs"}]}`
		stop := func(groups ...string) string { return `{"hooks":{"Stop":[` + strings.Join(groups, ",") + `]}}` }
		var d *desk
		BeforeEach(func() { d = newDesk(edit.JSON) })

		It("are repaired where they stand, and lose their duplicates", func() {
			d.save(stop(`{"matcher":"none","hooks":[{"command":"/ours"}]}`, theirs, `{"hooks":[{"command":"/x/ours"}]}`))
			d.apply(hook("Stop", "/ours"))
			Expect(d.text()).To(Equal(stop(ours, theirs)))
		})

		It("leave a vacancy rather than move what follows", func() {
			entry := hook("Stop", "/ours")
			entry.List.Vacancy = map[string]any{"hooks": []any{}}
			d.apply(entry)
			d.save(stop(ours, theirs))
			d.remove()
			Expect(d.text()).To(Equal(stop(`{"hooks":[]}`, theirs)))
		})

		It("spare an item that the person added to our element", func() {
			d.apply(hook("Stop", "/ours"))
			d.save(stop(`{"hooks":[{"command":"theirs"},{"command":"/ours"}]}`))
			Expect(d.try("us", hook("Stop", "/ours"))).To(BeFalse())
			Expect(d.file(hook("Stop", "/ours")).Preview()).
				To(HaveField("Positions", ConsistOf(edit.Position{Item: 1, Present: true})))
			d.remove()
			Expect(d.text()).To(Equal(stop(theirs)))
		})

		It("come out from between comments without harm", func() {
			d.format = edit.JSONC
			d.apply(hook("Stop", "/ours"))
			d.save(`{"hooks":{"Stop":[ // first` + "\n" + ours + "," + theirs + "]}}")
			d.remove()
			Expect(d.text()).To(Equal(`{"hooks":{"Stop":[ // first` + "\n" + theirs + "]}}"))
		})

		It("are found after a tool has rewritten TOML in its own style", func() {
			d.format = edit.TOML
			d.apply(hook("Stop", "/ours"))
			d.save("a = 1\n\n[[hooks.Stop]]\n\n[[hooks.Stop.hooks]]\ncommand = '/ours'\n\n[b]\n")
			Expect(d.try("us", hook("Stop", "/ours"))).To(BeFalse())
			d.remove()
			Expect(d.text()).To(Equal("a = 1\n\n[b]\n"))
		})

		It("may be plain strings", func() {
			d.save(`{"plugins":["theirs"]}`)
			d.apply(edit.Entry{Key: []string{"plugins"}, Value: "ours", List: &edit.List{}})
			Expect(d.tree().Get("plugins")).To(HaveExactElements("theirs", "ours"))
			d.remove()
			Expect(d.text()).To(Equal(`{"plugins":["theirs"]}`))
		})
	})
})
