import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

/**
 * @typedef {object} Settings
 * @property {string[]} proxy The command that serves the tools on stdio.
 * @property {string} prefix
 * @property {{name: string, description: string, inputSchema: object}[]} tools
 */

/** @typedef {{content: {type: "text", text: string}[], isError?: boolean}} Result */

/**
 * Starts the proxy for one call, so that nothing stays running beside Pi.
 * @param {string} name @param {object} args @param {string} cwd @param {AbortSignal} [signal]
 * @returns {Promise<Result>}
 */
function call(name, args, cwd, signal) {
  const [program, ...words] = settings.proxy;
  const proxy = spawn(program, words, { cwd, signal, stdio: ["pipe", "pipe", "ignore"], windowsHide: true });
  /** @param {object} message */
  const send = (message) => proxy.stdin.write(JSON.stringify({ jsonrpc: "2.0", ...message }) + "\n");
  return new Promise((resolve, reject) => {
    proxy.on("error", reject).on("close", () => reject(new Error("halofy-agent ended without an answer")));
    proxy.stdin.on("error", reject);
    createInterface({ input: proxy.stdout }).on("line", (line) => {
      try {
        const { id, result, error } = JSON.parse(line);
        if (error) throw new Error(error.message);
        if (id === "call") resolve(result);
        if (id !== "start") return;
        send({ method: "notifications/initialized" });
        send({ id: "call", method: "tools/call", params: { name, arguments: args } });
      } catch (failure) {
        reject(failure);
      }
    });
    const params = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "pi", version: "1" } };
    send({ id: "start", method: "initialize", params });
  }).finally(() => proxy.stdin.end());
}

/** @param {{registerTool(tool: object): void}} pi */
export default function halofyMemory(pi) {
  for (const { name, description, inputSchema } of settings.tools) {
    pi.registerTool({
      name: settings.prefix + name,
      label: `Halofy ${name}`,
      description,
      parameters: inputSchema,
      /**
       * @param {string} _id @param {object} args @param {AbortSignal | undefined} signal
       * @param {unknown} _update @param {{cwd: string}} ctx
       */
      async execute(_id, args, signal, _update, ctx) {
        const { content, isError } = await call(name, args, ctx.cwd, signal);
        if (isError) throw new Error(content[0].text);
        return { content, details: {} };
      },
    });
  }
}
