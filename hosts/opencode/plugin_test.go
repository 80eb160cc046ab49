package opencode_test

import (
	"os"
	"os/exec"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// stage plays OpenCode and the relay around the plugin, in session "s".
const stage = `
const sent = [], answers = {}, sessionID = "s";
const relay = async (name) => (sent.push(name), answers[name]);
const relayGateway = { pin() {}, address() {} };
const hooks = await Halofy({ client: { tui: { showToast: async () => {} } }, directory: "/project" });
const bus = (type, properties) => hooks.event({ event: { type, properties: { sessionID, ...properties } } });
const message = (time) => bus("message.updated", { info: { id: "m", role: "assistant", time } });
const part = (part) => bus("message.part.updated", { part: { messageID: "m", ...part } });
const reason = (promise) => promise.then(() => "sent", (error) => error.message);
const request = (agent) => reason(hooks["chat.params"]({ sessionID, agent, model: {} }));
const print = (...values) => console.log(JSON.stringify(values));
await bus("session.created", { info: { id: sessionID } });
sent.length = 0;
`

var _ = Describe("The plugin", func() {
	play := func(scene string) string {
		GinkgoHelper()
		node, err := exec.LookPath("node")
		if err != nil {
			Skip("Node.js is not installed")
		}
		body, err := os.ReadFile("plugin.js")
		Expect(err).NotTo(HaveOccurred())
		cmd := exec.Command(node, "--input-type=module")
		cmd.Env, cmd.Stdin = []string{}, strings.NewReader(string(body)+stage+scene)
		out, err := cmd.CombinedOutput()
		Expect(err).NotTo(HaveOccurred(), "%s", out)
		return string(out)
	}

	It("keeps a blocked prompt out of the history, and refuses every request until the turn is over", func() {
		Expect(play(`
			answers["chat.message"] = { outcome: "deny", message: "Over $500." };
			const parts = [{ id: "p", type: "text", text: "secret" }, { type: "file", url: "data:secret" }];
			await hooks["chat.message"]({ sessionID }, { message: { id: "u" }, parts });
			const reasons = [await request("title"), await request("build"), await request("build")];
			await bus("session.idle");
			print(JSON.stringify(parts).includes("secret"), ...reasons, await request("compaction"));
		`)).To(MatchJSON(`[false, "Over $500.", "Over $500.", "Halofy stopped this request.", "sent"]`))
	})

	It("passes on nothing of the history that a fork copies", func() {
		Expect(play(`
			await message({ created: 1, completed: 2 });
			await part({ type: "text", text: "Old.", time: { end: 2 } });
			await part({ type: "tool", callID: "c", state: { status: "completed" } });
			await part({ type: "step-finish", tokens: {} });
			print(...sent);
		`)).To(MatchJSON(`[]`))
	})

	It("gives a tool one result, and a denied tool none", func() {
		Expect(play(`
			for (const callID of ["allowed", "denied"]) {
				await reason(hooks["tool.execute.before"]({ sessionID, callID }, {}));
				for (const status of ["running", "error", "error"]) await part({ type: "tool", callID, state: { status } });
				answers["tool.execute.before"] = { outcome: "deny", message: "No." };
			}
			print(...sent);
		`)).To(MatchJSON(`["tool.execute.before", "tool", "tool.execute.before"]`))
	})

	It("tells of a response that ended without its usage", func() {
		Expect(play(`
			await message({ created: Date.now() });
			await part({ type: "step-start" });
			await message({ completed: Date.now() });
			print(...sent);
		`)).To(MatchJSON(`["step-finish"]`))
	})
})
