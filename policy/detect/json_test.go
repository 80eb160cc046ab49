package detect_test

import (
	"encoding/json"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("JSON", func() {
	m := newMaker()
	fill := strings.NewReplacer("§", m.matching(`[a-z0-9]{36}`), "¶", "hunter"+"22").Replace

	DescribeTable("changes only the secret",
		func(given, want string) {
			got, count := detector.JSON([]byte(fill(given)))
			Expect(string(got)).To(Equal(want))
			Expect(count).To(Equal(strings.Count(want, "[REDACTED:")))
		},
		Entry("in a member", `{ "a": 1.0, "password" : "¶" }`, `{ "a": 1.0, "password" : "[REDACTED:password]" }`),
		Entry("with escapes", `{"pass\u0077ord":"a\"¶\\"}`, `{"pass\u0077ord":"[REDACTED:password]"}`),
		Entry("that is a number", `{"password":123456}`, `{"password":"[REDACTED:password]"}`),
		Entry("that only gitleaks names", `{"datadog":"§a1b2"}`, `{"datadog":"[REDACTED:datadog-access-token]"}`),
		Entry("in a header", `{"Authorization":"Bearer §"}`, `{"Authorization":"Bearer [REDACTED:authorization]"}`),
		Entry("in arguments", `["--password","¶","-v"]`, `["--password","[REDACTED:password]","-v"]`),
		Entry("in a pair", `{"name":"DB_PASS","value":"¶"}`, `{"name":"DB_PASS","value":"[REDACTED:password]"}`),
		Entry("behind escapes", `["\ud83d\ude00\n\u0067hp_§\t"]`, `["\ud83d\ude00\n[REDACTED:github-pat]\t"]`),
		Entry("in a member's name", `{"ghp_§":1}`, `{"[REDACTED:github-pat]":1}`),
		Entry("in nested JSON", `"{\"password\":\"¶\"}"`, `"{\"password\":\"[REDACTED:password]\"}"`),
		Entry("in what is not JSON", `{"a": PASSWORD=¶`, `{"a": PASSWORD=[REDACTED:password]`),
	)

	It("returns the input itself when it holds none", func() {
		raw := []byte(`{"password":null,"token":{"a":"b"},"secret":true,"max_tokens":1000000,"key":"name"}`)
		got, count := detector.JSON(raw)
		Expect(count).To(BeZero())
		Expect(&got[0]).To(BeIdenticalTo(&raw[0]))
	})

	It("stays valid, whatever the strings hold", func() {
		m, contexts := newMaker(), append(append([]string{}, passwordContexts...), tokenContexts...)
		piece := func() string {
			text := m.damaged(strings.ReplaceAll(m.pick(contexts...), "§", m.matching(`[ -~]{3,20}`)))
			return m.pick(text, text[:m.IntN(len(text))], "password", "--token", "Cookie", "Authorization", "value")
		}
		for range 10_000 {
			raw, _ := json.Marshal([]any{piece(), piece(), map[string]any{piece(): piece(), piece(): m.Float64() * 1e22}})
			got, _ := detector.JSON(raw)
			Expect(json.Valid(got)).To(BeTrue(), "%s became %s", raw, got)
		}
	})
})
