/**
 * What is used of the context that Pi passes with each event.
 * @typedef {object} Context
 * @property {string} cwd
 * @property {string} mode
 * @property {boolean} hasUI
 * @property {{id: string, provider: string, api: string}} [model]
 * @property {{getSessionId(): string, getEntries(): any[]}} sessionManager
 * @property {{notify(text: string, level: string): void, confirm(title: string, text: string): Promise<boolean>}} ui
 * @property {() => void} abort
 */

/** The APIs that Pi calls with fetch, in a form that the gateway knows. */
const INSPECTED = /^(anthropic-messages|openai-(completions|responses|codex-responses)|google-generative-ai)$/;

/** @param {{on(name: string, handler: (event: any, ctx: Context) => unknown): void}} pi */
export default function halofy(pi) {
  let turn = "";
  let requests = 0; // since the latest prompt
  let stopping = false;
  let entriesSeen = 0;
  relayGateway.pin();

  /** @param {string} name @param {Context} ctx @param {object} [fields] */
  const send = (name, ctx, fields) =>
    relay(name, {
      session_id: ctx.sessionManager.getSessionId(),
      turn_id: turn,
      cwd: ctx.cwd,
      mode: ctx.mode,
      model: ctx.model?.id,
      provider: ctx.model?.provider,
      gateway: relayGateway.address(),
      ...fields,
    });

  /** @param {Context} ctx @param {Answer | undefined} answer */
  function show(ctx, answer) {
    if (answer && ctx.hasUI) ctx.ui.notify(answer.message, answer.outcome === "deny" ? "error" : "warning");
    else if (answer) console.error(answer.message);
    return answer;
  }

  /** @param {string} name @param {Context} ctx @param {object} [fields] */
  const tell = async (name, ctx, fields) => show(ctx, await send(name, ctx, fields));

  /** Refuses a model whose requests would pass the gateway by. @param {Context} ctx */
  function uninspected(ctx) {
    if (!ctx.model || INSPECTED.test(ctx.model.api) || !relayGateway.address()) return undefined;
    return show(ctx, { outcome: "deny", message: relayGateway.refusal(ctx.model.provider) });
  }

  /** Pi notes its own requests in the session, and has no event for them. @param {Context} ctx */
  function catchUp(ctx) {
    const entries = ctx.sessionManager.getEntries();
    for (const { type, provider, model, usage } of entries.slice(entriesSeen)) {
      if (type === "usage") send("usage", ctx, { provider, model, usage });
    }
    entriesSeen = entries.length;
  }

  pi.on("session_start", async ({ reason }, ctx) => {
    const entries = ctx.sessionManager.getEntries();
    entriesSeen = entries.length;
    relayGateway.pin(ctx.sessionManager.getSessionId());
    const history = entries.some((entry) => entry.type === "message");
    await tell("session_start", ctx, { source: reason, history });
  });

  pi.on("input", async ({ text, streamingBehavior }, ctx) => {
    catchUp(ctx);
    if (!streamingBehavior) [turn, requests, stopping] = [crypto.randomUUID(), 0, false];
    const answer = uninspected(ctx) ?? await tell("input", ctx, { prompt: text });
    return answer?.outcome === "deny" ? { action: "handled" } : undefined;
  });

  pi.on("before_provider_request", async (_, ctx) => {
    if (stopping || uninspected(ctx)) ctx.abort();
    else if ((await tell("before_provider_request", ctx, { earlier: requests++ }))?.stop) ctx.abort();
  });

  pi.on("message_end", async ({ message }, ctx) => {
    if (message.role !== "assistant") return;
    await tell("message_end", ctx, {
      provider: message.provider,
      model: message.responseModel ?? message.model,
      response_id: message.responseId,
      time: message.timestamp,
      stop_reason: message.stopReason,
      content: message.content?.map((/** @type {any} */ { type, text }) => ({ type, text })),
      usage: message.usage,
    });
  });

  /** @param {any} event */
  const call = (event) => ({ tool_name: event.toolName, tool_use_id: event.toolCallId, tool_input: event.input });

  pi.on("tool_call", async (event, ctx) => {
    const answer = await send("tool_call", ctx, call(event));
    if (answer?.outcome !== "ask") show(ctx, answer);
    if (!answer || answer.outcome === "warn") return undefined;
    if (answer.outcome === "ask" && ctx.hasUI && (await ctx.ui.confirm("Halofy", answer.message))) return undefined;
    stopping ||= !!answer.stop; // terminate holds only if every call of the batch says so
    return { block: true, reason: answer.message, terminate: answer.stop };
  });

  pi.on("tool_result", async (event, ctx) => {
    await tell("tool_result", ctx, { ...call(event), [event.isError ? "error" : "tool_response"]: event.content });
  });

  pi.on("session_before_compact", async (_, ctx) => {
    return uninspected(ctx) || (await tell("session_before_compact", ctx))?.stop ? { cancel: true } : undefined;
  });

  pi.on("session_before_tree", ({ preparation }, ctx) => {
    return preparation?.userWantsSummary && uninspected(ctx) ? { cancel: true } : undefined;
  });

  pi.on("session_compact", async ({ compactionEntry, reason }, ctx) => {
    // The event has an earlier entry, with that one's usage, if two summaries read the same.
    const entries = ctx.sessionManager.getEntries().filter(({ type }) => type === "compaction");
    const { summary, usage } = entries.at(-1) ?? compactionEntry;
    await tell("session_compact", ctx, { trigger: reason, compact_summary: summary, usage });
  });

  pi.on("session_tree", async ({ summaryEntry }, ctx) => {
    if (!summaryEntry) return;
    const { summary, usage } = summaryEntry;
    await tell("session_tree", ctx, { trigger: "branch", compact_summary: summary, usage });
  });

  pi.on("agent_settled", async (_, ctx) => {
    stopping = false;
    await tell("agent_settled", ctx);
  });

  pi.on("session_shutdown", async ({ reason }, ctx) => {
    catchUp(ctx);
    await send("session_shutdown", ctx, { reason });
  });
}
