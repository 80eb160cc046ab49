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
		Entry(nil, "\ufeffGröße\r\nПРИВЕТ", "größe привет"),
		Entry(nil, "fix登录bug", "fix 登 录 bug"),
		Entry(nil, "bad\xffbyte", "bad byte"),
	)

	It("of a tool are in its values, without their escapes", func() {
		Expect(slices.Collect(words.Split(words.Text(&event.Content{
			Input:  json.RawMessage(`{"name" : "a\nb \"c\": d\\", "list": [{"deep": "\u0065"}, 7]}`),
			Output: json.RawMessage(`"f"`),
		})))).To(Equal(strings.Fields("a b c d e f")))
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
	)

	It("come with only the text around them", func() {
		e, _ := words.Parse("needle").Find(strings.Repeat("häy ", 500) + "needle" + strings.Repeat(" häy", 500))
		Expect(e.Before + e.Match + e.After).To(MatchRegexp(`^….{70}needle.{140}…$`))
	})
})
