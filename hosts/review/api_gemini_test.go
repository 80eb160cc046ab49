package review_test

import (
	"io"
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"

	"halofy-agent/hosts"
	"halofy-agent/hosts/gemini"
	"halofy-agent/hosts/review"
)

var _ = Describe("The Gemini API", func() {
	It("plays a script, and bills thoughts beside the answer", func(ctx SpecContext) {
		model, err := review.Start(0, []hosts.Host{gemini.Host{}})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(model.Close)
		ask := func(method, history string) string {
			body := `{"tools":[{"functionDeclarations":[{"name":"run_shell_command"}]}],"contents":[` +
				`{"role":"user","parts":[{"text":"MOCK:[{\"run\":\"ls\"},{\"say\":\"Done\"}]"}]}` + history + `]}`
			address := model.URL + "/v1beta/models/m:" + method
			request, _ := http.NewRequestWithContext(ctx, http.MethodPost, address, strings.NewReader(body))
			response, err := http.DefaultClient.Do(request)
			Expect(err).NotTo(HaveOccurred())
			defer response.Body.Close()
			text, _ := io.ReadAll(response.Body)
			return string(text)
		}

		first := gjson.Parse(ask("generateContent", ""))
		Expect(first.Get("candidates.0.content.parts.0.functionCall.args.command").Str).To(Equal("ls"))
		usage, billed := first.Get("usageMetadata"), model.Exchanges().Billed()
		Expect(usage.Get("promptTokenCount").Int()).To(Equal(billed.Input + billed.CacheRead))
		Expect(usage.Get("candidatesTokenCount").Int() + usage.Get("thoughtsTokenCount").Int()).To(Equal(billed.Output))

		Expect(ask("streamGenerateContent", `,{"role":"model","parts":[{"functionCall":{}}]},`+
			`{"role":"user","parts":[{"functionResponse":{"response":{"output":"a"}}}]}`)).
			To(MatchRegexp(`(?s)^data: .*"Do".*\n\ndata: .*"ne".*"STOP"`))
	})
})
