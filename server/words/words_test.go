package words_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/protocol/event"
	"halofy-agent/server/words"
)

func TestWords(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "words")
}

var _ = Describe("Words", func() {
	DescribeTable("are letters and digits, in lower case",
		func(text, want string) { Expect(slices.Collect(words.Split(text))).To(Equal(strings.Fields(want))) },
		Entry(nil, "Run_tests in Main.go, v2!", "run tests in main go v2"),
		Entry(nil, "\ufeffGröße\r\nПРИВЕТ", "grosse привет"),
		Entry(nil, "fix登录bug", "fix 登 录 bug"),
		Entry(nil, "bad\xffbyte", "bad byte"),
	)

	It("of a tool are in its texts and numbers, without their escapes", func() {
		Expect(slices.Collect(words.Split(words.Text(&event.Content{
			Input:  json.RawMessage(`{"name" : "a\nb \"c\": d\\", "list": [{"deep": "\u0065"}, 7]}`),
			Output: json.RawMessage(`"f"`),
		})))).To(Equal(strings.Fields("a b c d e 7 f")))
	})

	It("have hashes that depend on the secret", func() {
		one, other := words.NewHasher([]byte("one")), words.NewHasher([]byte("other"))
		Expect(one.Hash("word")).To(And(MatchRegexp(`^[a-z]{7}$`), Equal(one.Hash("word"))))
		Expect(one.Hash("word")).NotTo(BeElementOf(one.Hash("words"), other.Hash("word")))
	})

	DescribeTable("are found whole",
		func(search, text, match string) {
			e, found := words.Parse(search).Find(text)
			Expect(found).To(Equal(match != ""))
			Expect(e.Match).To(Equal(match))
		},
		Entry(nil, "cat", "concatenate the Cat", "Cat"),
		Entry(nil, "cat", "concatenate", ""),
		Entry(nil, "“two  words”", "Two\r\nwords", "Two words"),
		Entry(nil, `"words two`, "two words", ""),
		Entry(nil, "c++ why?", "Why is C++ so", "C++"),
		Entry(nil, "end", "İİİ Ⱥ END", "END"),
		Entry(nil, ".env", "the env, or app/.env", ".env"),
		Entry(nil, "src/auth", "in ./src/auth/login.go", "src/auth"),
		Entry(nil, "ジ", "シ", ""),
		Entry(nil, "कल", "काल", ""),
	)

	DescribeTable("are found however they were typed, by the index too",
		func(search, text, match string) {
			query, text := words.Parse(search), words.Text(&event.Content{Text: text})
			Expect(slices.Collect(words.Split(text))).To(ContainElements(query.Words()))
			e, _ := query.Find(text)
			Expect(e.Match).To(Equal(match))
		},
		Entry(nil, "resume", "é Résumé é", "Résumé"),
		Entry(nil, "café", "the cafe\u0301.md", "cafe\u0301"),
		Entry(nil, "STRASSE", "ß Straße 1", "Straße"),
		Entry(nil, "οδός", "η ΟΔΟΣ", "ΟΔΟΣ"),
		Entry(nil, "ışık", "IŞIK", "IŞIK"),
		Entry(nil, "lodz", "Łódź", "Łódź"),
		Entry(nil, "don't", "I don’t", "don’t"),
		Entry(nil, "api キーボード", "ＡＰＩのｷｰﾎﾞｰﾄﾞ", "ＡＰＩ"),
		Entry(nil, "한", "\u1112\u1161\u11ab글", "\u1112\u1161\u11ab"),
		Entry(nil, "كتب", "كَتَبَ", "كَتَبَ"),
		Entry(nil, "warning", "⚠\ufe0fWarning", "Warning"),
		Entry(nil, "acme", "Acme™\xe2", "Acme"),
		Entry(nil, `"error in"`, "\x1b[1;31merror\x1b[0m in", "error in"),
	)

	It("come with only the text around them", func() {
		e, _ := words.Parse("needle").Find(strings.Repeat("häy ", 500) + "needle" + strings.Repeat(" häy", 500))
		Expect(e.Before + e.Match + e.After).To(MatchRegexp(`^….{70}needle.{140}…$`))
	})
})
