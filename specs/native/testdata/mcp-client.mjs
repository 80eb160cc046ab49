// Calls every tool of `halofy-agent mcp` with the TypeScript SDK's client, runs the
// conformance suite against it, and prints what they said.
import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { promisify } from "node:util";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";

const proxy = () => new StdioClientTransport({ command: "halofy-agent", args: ["mcp"] });

const client = new Client({ name: "spec", version: "1" });
await client.connect(proxy());
const report = { tools: (await client.listTools()).tools.map(({ name }) => name).join(" ") };
async function call(name, args) {
  const { content } = await client.callTool({ name, arguments: args });
  return (report[name] = JSON.parse(content[0].text));
}
const { id } = await call("mem_write", { scope: "user", content: "Zoë owns <billing>." });
await Promise.all([
  call("mem_read", { id }),
  call("mem_search", { query: "zoe", k: 1 }),
  call("mem_assemble", { taskHint: "billing" }),
  call("mem_stats"),
  call("mem_policy", {}),
  call("handoff", {}),
]);
await call("mem_forget", { kind: "memory", value: id });
report.refused = (await client.callTool({ name: "mem_read", arguments: { id } })).isError;
await client.close();

// The suite speaks only HTTP, so each scenario gets a bridge that copies messages to and from a proxy. Where
// it calls a tool of its own making that any server has the like of, the bridge names ours. Its other scenarios
// need other kinds of content, capabilities that the proxy does not declare, or HTTP itself.
const standIns = { test_simple_text: "mem_stats", test_error_handling: "mem_read" };
async function conform(scenario) {
  const [web, stdio] = [new StreamableHTTPServerTransport({ sessionIdGenerator: () => scenario }), proxy()];
  web.onmessage = (message) => {
    if (message.method === "tools/call") message.params.name = standIns[message.params.name];
    return stdio.send(message);
  };
  stdio.onmessage = (message) => web.send(message);
  await stdio.start();
  const bridge = createServer((request, response) => web.handleRequest(request, response)).listen(0, "127.0.0.1");
  await once(bridge, "listening");
  const url = `http://127.0.0.1:${bridge.address().port}/`;
  const { stdout } = await promisify(execFile)("conformance", ["server", "--url", url, "--scenario", scenario]);
  bridge.close().closeAllConnections();
  await stdio.close();
  return stdout;
}
const scenarios = ["server-initialize", "ping", "tools-list", "tools-call-simple-text", "tools-call-error"];
report.conformance = await Promise.all(scenarios.map(conform));
console.log(JSON.stringify(report));
