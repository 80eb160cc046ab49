/**
 * @typedef {object} Message
 * @property {string} id
 * @property {string} role
 * @property {{type: string, text?: string}[]} content
 * @property {Record<string, any>} [metadata]
 * @property {object} [metrics]
 * @property {{id: string, provider: string}} [modelInfo]
 */

/**
 * @typedef {object} Snapshot
 * @property {string} agentId
 * @property {string | null} [parentAgentId]
 * @property {string} conversationId
 * @property {string} runId
 * @property {number} iteration
 * @property {Message[]} messages
 */

/** @typedef {{snapshot: Snapshot, toolCall: {toolName: string, toolCallId: string}, input: unknown}} ToolEvent */

/** Cline ends this process, and fails the run, when a hook takes 3 seconds. */
const HOOK_PATIENCE = 2400;
/** @type {Answer} */
const LATE = { outcome: "deny", message: "Halofy has not judged this call in time. Try it again." };

/** @type {{session?: {sessionId?: string}, client?: {name?: string, version?: string}}} */
let host = {};
let started = false;
/** @type {unknown} When the latest summary that was relayed was made. */
let summarized;
/** @type {Map<string, Promise<Answer | undefined>>} By agent, the verdict that came too late for its beforeModel. */
const overdue = new Map();

/** @param {string} name @param {Snapshot} snapshot @param {object} [fields] */
function send(name, snapshot, fields) {
  return relay(name, {
    session_id: host.session?.sessionId ?? snapshot.conversationId,
    turn_id: snapshot.runId,
    agent_id: snapshot.parentAgentId ? snapshot.agentId : undefined,
    cwd: process.cwd(),
    client: host.client?.name,
    version: host.client?.version,
    ...fields,
  });
}

/** @param {Promise<Answer | undefined>} answer @returns {Promise<Answer | undefined>} The answer, or LATE. */
function inTime(answer) {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, HOOK_PATIENCE, LATE);
    answer.then(resolve).finally(() => clearTimeout(timer));
  });
}

/**
 * Cline shows the text of an error, but not the reason of a hook that asks it to stop.
 * @param {Answer} [answer]
 */
function enforce(answer) {
  if (answer && (answer.outcome !== "warn" || answer.stop)) throw new Error(answer.message);
}

/** @param {Message} message */
const texts = ({ content }) => content.filter((part) => part.type === "text").map((part) => part.text);

/** @param {ToolEvent} event */
function call({ toolCall, input }) {
  return { tool_name: toolCall.toolName, tool_use_id: toolCall.toolCallId, tool_input: input };
}

export default {
  name: "halofy",
  manifest: { capabilities: ["hooks", "messageBuilders"] },

  /** @param {{registerMessageBuilder: (builder: object) => void}} api @param {typeof host} context */
  setup(api, context) {
    host = context ?? {};
    // A builder runs between beforeModel and the request, and may take a minute. A slow verdict is
    // awaited here, so that slowness neither lifts a limit nor fails honest work.
    api.registerMessageBuilder({
      name: "halofy",
      /** @param {unknown[]} messages */
      async build(messages) {
        (await Promise.all(overdue.values())).forEach(enforce);
        return messages;
      },
    });
  },

  hooks: {
    /** @param {{snapshot: Snapshot, request: {messages: Message[]}}} event */
    async beforeModel({ snapshot, request }) {
      const { messages, iteration } = snapshot;
      const summary = request.messages.findLast(({ metadata }) => metadata?.kind === "compaction_summary")?.metadata;
      if (!started) {
        started = true;
        const answered = messages.some(({ role }) => role === "assistant");
        void send("sessionStart", snapshot, { source: answered ? "resume" : "startup" });
      }
      if (summary && summary.generatedAt !== summarized) {
        summarized = summary.generatedAt;
        void send("compacted", snapshot, { time: summary.generatedAt, compact_summary: summary.summary });
      }
      const latest = messages
        .slice(messages.findLastIndex(({ role }) => role !== "user") + 1)
        .map((message) => ({ id: message.id, span: message.metadata?.userRunSpan, texts: texts(message) }));
      overdue.delete(snapshot.agentId);
      const verdict = send("beforeModel", snapshot, { iteration, latest });
      const answer = await inTime(verdict);
      if (answer === LATE) overdue.set(snapshot.agentId, verdict);
      else enforce(answer);
    },

    /** @param {{snapshot: Snapshot, assistantMessage: Message, finishReason: string}} event */
    async afterModel({ snapshot, assistantMessage: message, finishReason }) {
      const { id, metrics, modelInfo } = message;
      const response = { id, model: modelInfo?.id, provider: modelInfo?.provider, finishReason, metrics };
      await inTime(send("afterModel", snapshot, { ...response, texts: texts(message) }));
    },

    /** @param {ToolEvent} event */
    async beforeTool(event) {
      const answer = await inTime(send("beforeTool", event.snapshot, call(event)));
      if (answer?.stop) enforce(answer);
      return answer && answer.outcome !== "warn" ? { skip: true, reason: answer.message } : undefined;
    },

    /** @param {ToolEvent & {result: {output: unknown, isError?: boolean}}} event */
    async afterTool(event) {
      const { output = null, isError } = event.result;
      await inTime(send("afterTool", event.snapshot, { ...call(event), isError, tool_response: output }));
    },

    /** @param {{snapshot: Snapshot}} event */
    async afterRun({ snapshot }) {
      overdue.delete(snapshot.agentId);
      await inTime(send("afterRun", snapshot));
    },
  },
};
