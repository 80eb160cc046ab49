/**
 * @typedef {object} Context What OpenClaw tells a handler; each event has only some of it.
 * @property {string} [sessionKey]
 * @property {string} [sessionId]
 * @property {string} [runId]
 * @property {string} [workspaceDir]
 * @property {string} [modelId]
 */

/** @typedef {{session_id?: string, turn_id?: string, cwd?: string, model?: string}} Place */

/**
 * @typedef {object} Api
 * @property {(name: string, handler: (event: any, context: Context) => unknown, options?: object) => void} on
 * @property {{warn: (text: string) => void}} logger
 * @property {{version?: string}} [runtime]
 */

/** OpenClaw refuses an action when its handler times out, so this outlasts the relay and its fallback. */
const GATE = { timeoutMs: 30000 };
const MAX_PLACES = 4096;

/** @type {Map<string | undefined, Place>} By session key, which is all that a written message comes with. */
const places = new Map();

/** @param {Context} context @returns {Place} */
function locate({ sessionKey, sessionId, runId, workspaceDir, modelId }) {
  const key = sessionKey ?? sessionId;
  const last = places.get(key);
  const known = !sessionId || sessionId === last?.session_id ? last : undefined;
  const place = {
    session_id: sessionId ?? known?.session_id ?? sessionKey,
    turn_id: runId ?? known?.turn_id,
    cwd: workspaceDir ?? known?.cwd,
    model: modelId ?? known?.model,
  };
  if (!runId) return place; // the end of a session may come after its successor has begun
  places.delete(key);
  places.set(key, place);
  if (places.size > MAX_PLACES) places.delete(places.keys().next().value);
  return place;
}

/** @param {any} event */
function call({ toolName, toolKind, toolCallId, params }) {
  return { tool_name: toolName, tool_kind: toolKind, tool_use_id: toolCallId, tool_input: params };
}

/** @param {{type: string, text?: string}} part */
const textIn = (part) => (part.type === "text" ? part.text : []);

export default {
  id: "halofy",
  name: "Halofy",

  /** @param {Api} api */
  register(api) {
    /**
     * Relays an event, and resolves to the reason for refusing it, if there is one.
     * @param {string} name @param {Context} context @param {object} [fields] @returns {Promise<string | undefined>}
     */
    async function refusal(name, context, fields) {
      const host = { version: api.runtime?.version, local: process.argv.includes("--local") };
      const answer = await relay(name, { ...locate(context), ...host, ...fields });
      if (answer?.outcome !== "warn") return answer?.message;
      api.logger.warn(answer.message);
    }

    /** @param {string} name @param {(event: any) => object} pick */
    function observe(name, pick) {
      api.on(name, async (event, context) => void (await refusal(name, context, pick(event))));
    }

    api.on("before_agent_run", async ({ prompt, messages }, context) => {
      // The gateway's own session_start misses local runs, and sessions that it takes up again.
      if (places.get(context.sessionKey ?? context.sessionId)?.session_id !== context.sessionId) {
        const answered = messages?.some((/** @type {any} */ message) => message.role === "assistant");
        void refusal("session_start", context, { source: answered ? "resume" : "startup" });
      }
      const message = await refusal("before_agent_run", context, { prompt });
      return message ? { outcome: "block", reason: "halofy", message } : { outcome: "pass" };
    }, GATE);

    api.on("before_prompt_build", async () => {
      const text = await relayFs.promises.readFile(new URL("instructions.md", import.meta.url), "utf8").catch(() => "");
      return text ? { appendSystemContext: text } : undefined;
    });

    api.on("before_tool_call", async (event, context) => {
      const blockReason = await refusal("before_tool_call", context, call(event));
      return blockReason ? { block: true, blockReason } : undefined;
    }, GATE);

    // This handler must be synchronous. The relay keeps the order, so agent_end waits for what it sends.
    api.on("before_message_write", ({ message }, context) => {
      if (message?.role !== "assistant") return;
      const { provider, model, responseId, timestamp, stopReason, usage, content } = message;
      const texts = Array.isArray(content) ? content.flatMap(textIn) : content;
      const response = { provider, model, responseId, timestamp, stopReason, usage, texts };
      void refusal("before_message_write", context, response);
    });

    observe("after_tool_call", (event) => ({
      ...call(event),
      error: event.error,
      exit_code: event.result?.details?.exitCode,
      tool_response: event.result?.content ?? event.result ?? null,
    }));
    observe("before_compaction", () => ({}));
    observe("after_compaction", ({ compactedCount }) => ({ compactedCount }));
    observe("agent_end", () => ({}));
    observe("session_end", ({ reason }) => ({ reason }));
  },
};
