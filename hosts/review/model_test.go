package review_test

import (
	"context"
	"net/http"
	"os/exec"
	"path/filepath"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"

	"halofy-agent/hosts/codex"
	"halofy-agent/hosts/review"
)

var _ = Describe("The mock model", func() {
	var model *review.Model
	BeforeEach(func() { model = start() })

	messages := func(history ...object) gjson.Result {
		return gjson.Parse(post(model.URL+"/v1/messages", object{"tools": []object{{"name": "Bash"}}, "messages": history}))
	}
	responses := func(history ...object) gjson.Result {
		stream := post(model.URL+"/v1/responses", object{"tools": []object{{"name": "exec_command"}}, "input": history})
		return events(stream).Get(`#(type=="response.completed").response`)
	}
	script := review.Script{{Say: "Looking."}, {Run: "first"}, {Read: "/second"}, {Say: "Done."}}
	prompt := user(script.Prompt("Go."))

	Describe("as Anthropic Messages", func() {
		called := object{"role": "assistant", "content": []object{{"type": "tool_use"}}}
		result := user([]object{{"type": "tool_result", "content": `a file that quotes MOCK:[{"fail":500}]`}})
		ended := object{"role": "assistant", "content": "Done."}

		It("finds its place in the script from the request alone", func() {
			Expect(messages(prompt, called, result, called, result).Get("content").Raw).
				To(MatchJSON(`[{"type": "text", "text": "Done."}]`))
			Expect(messages(prompt, called, result).Get("content.#.input").Raw).To(MatchJSON(`[{"file_path": "/second"}]`))
			Expect(messages(prompt).Get("[content.0.text,content.1.input.command,stop_reason]").Raw).
				To(MatchJSON(`["Looking.", "first", "tool_use"]`))
		})

		It("plays the latest script from its start", func() {
			Expect(messages(prompt, called, result, ended, prompt).Get("content.1.input.command").Str).To(Equal("first"))
		})

		It("does not go back to a script that has ended", func() {
			Expect(messages(prompt, ended, user("Thanks.")).Get("content.0.text").Str).To(HavePrefix("Reply "))
		})

		It("puts the steps that are left in a summary", func() {
			summary := messages(prompt, called, result, user("Your task is to create a detailed summary of all this."))
			Expect(summary.Get("content.0.text").Str).To(HaveSuffix(script[2:].Prompt("")))
		})

		It("calls no tool for a request that offers none", func() {
			answer := post(model.URL+"/v1/messages", object{"messages": []object{prompt}})
			Expect(gjson.Get(answer, "stop_reason").Str).To(Equal("end_turn"))
		})

		It("streams text in whole characters, and the true output count last", func() {
			request := object{"stream": true, "messages": []object{user(`MOCK:[{"say":"日本語"}]`)}}
			stream := events(post(model.URL+"/v1/messages", request))
			Expect(stream.Get("#.delta.text").Raw).To(MatchJSON(`["日", "本語"]`))
			Expect(stream.Get("0.message.usage.output_tokens").Int()).To(BeEquivalentTo(1))
			Expect(stream.Get("#.usage.output_tokens|0").Int()).To(Equal(model.Exchanges().Billed().Output))
		})
	})

	Describe("as OpenAI Responses", func() {
		called := object{"type": "function_call"}
		output := func(text string) object { return object{"type": "function_call_output", "output": text} }
		delegate := user(review.Script{{Say: "Asking."}, {Agent: script}, {Say: "Back."}}.Prompt("Go."))

		It("waits for a subagent that started, and not for one that was refused", func() {
			Expect(responses(delegate).Get("output.1.name").Str).To(Equal("spawn_agent"))
			said := object{"role": "assistant", "content": "Asking."}
			waiting := responses(delegate, said, called, output(`{"agent_id": "a1"}`))
			Expect(waiting.Get("output.0.arguments|@fromstr|targets").Raw).To(MatchJSON(`["a1"]`))
			Expect(responses(delegate, said, called, output("denied")).Get("output.0.content.0.text").Str).To(Equal("Back."))
		})

		It("calls an MCP tool in its server's namespace", func() {
			call := responses(user(`MOCK:[{"tool":"mcp__demo__lookup"}]`)).Get("output.0")
			Expect(call.Get("[namespace,name,arguments]").Raw).To(MatchJSON(`["mcp__demo", "lookup", "{}"]`))
		})

		It("counts cached tokens as part of the input", func() {
			usage := responses(user(`MOCK:[{"bill":7}]`)).Get("usage")
			billed := model.Exchanges().Billed()
			Expect(billed.Input).To(BeEquivalentTo(7))
			Expect(usage.Get("input_tokens").Int()).To(Equal(7 + billed.CacheRead + billed.CacheWrite))
		})
	})

	It("gives concurrent requests, and other models, ids and bills of their own", func() {
		var wait sync.WaitGroup
		for range 20 {
			wait.Go(func() {
				defer GinkgoRecover()
				messages(prompt)
			})
		}
		wait.Wait()
		ids, counts := map[string]bool{}, map[int64]bool{}
		for _, e := range model.Exchanges() {
			ids[e.ID] = true
			for _, count := range []int64{e.Billed.Input, e.Billed.CacheRead, e.Billed.CacheWrite, e.Billed.Output} {
				counts[count] = true
			}
		}
		Expect(ids).To(HaveLen(20))
		Expect(counts).To(HaveLen(80))

		model = start()
		Expect(ids).NotTo(HaveKey(messages(prompt).Get("id").Str))
	})

	It("finds text in what it received, however that was escaped", func() {
		messages(user("a <b> \"c\"\n"))
		Expect(model.Exchanges().Containing("<b> \"c\"\n")).To(HaveLen(1))
		Expect(model.Exchanges().Containing("<c>")).To(BeEmpty())
	})

	It("gives its record to another process", func(ctx context.Context) {
		id := messages(prompt).Get("id").Str
		record, err := send(ctx, http.MethodGet, model.URL+"/mock/exchanges", "")
		Expect(err).NotTo(HaveOccurred())
		Expect(gjson.Get(record, "exchanges.#.id").Value()).To(ConsistOf(id))
		Expect(gjson.Get(record, "billed.output").Int()).To(Equal(model.Exchanges().Billed().Output))
	})

	It("records a request that stalls, and bills nothing when the host gives up", func(ctx context.Context) {
		ctx, giveUp := context.WithCancel(ctx)
		defer giveUp()
		failed := make(chan error, 1)
		body := marshal(object{"messages": []object{user(`MOCK:[{"stall":600}]`)}})
		go func() {
			_, err := send(ctx, http.MethodPost, model.URL+"/v1/messages", body)
			failed <- err
		}()
		Eventually(model.Exchanges, "1m").Should(HaveLen(1))
		giveUp()
		Expect(<-failed).To(MatchError(context.Canceled))
		Expect(model.Exchanges()).To(ConsistOf(HaveField("Status", 0)))
		Expect(model.Exchanges().Billed()).To(BeZero())
	})

	DescribeTable("refuses, records and does not bill",
		func(ctx context.Context, path, text string, status int, cause string) {
			body := text
			if path == "/v1/messages" {
				body = marshal(object{"messages": []object{user(text)}})
			}
			Expect(send(ctx, http.MethodPost, model.URL+path, body)).To(ContainSubstring(cause))
			Expect(model.Exchanges()).To(ConsistOf(And(HaveField("Status", status), HaveField("Body", body))))
			Expect(model.Exchanges().Billed()).To(BeZero())
		},
		Entry("when the script says so", "/v1/messages", `MOCK:[{"fail":429}]`, 429, "scripted failure"),
		Entry("a script that is cut off", "/v1/messages", `MOCK:[{"say":`, 400, "not a JSON array"),
		Entry("a misspelled step", "/v1/messages", `MOCK:[{"shell":"ls"}]`, 400, "unknown field"),
		Entry("two steps in one", "/v1/messages", `MOCK:[{"agent":[{"say":"a","run":"b"}]}]`, 400, "exactly one"),
		Entry("a failure that is none", "/v1/messages", `MOCK:[{"fail":200}]`, 400, "400 to 599"),
		Entry("a body that is not JSON", "/v1/responses", "text", 400, "not JSON"),
		Entry("an unknown API", "/v2/other", "{}", 404, "no such API"),
	)

	It("reports a host that cannot start, to which it hands no environment of ours", func(ctx context.Context) {
		var cmd *exec.Cmd
		_, err := model.Run(ctx, codex.Host{}.Driver(), func(ctx context.Context, args ...string) *exec.Cmd {
			cmd = exec.CommandContext(ctx, filepath.Join(GinkgoT().TempDir(), "absent"), args...)
			return cmd
		}, review.Turn{Text: "Hello."})
		Expect(err).To(MatchError(ContainSubstring("start the host")))
		Expect(cmd.Env).To(ConsistOf("MOCK_KEY=dummy"))
	})
})
