/**
 * @typedef {object} Session
 * @property {string} id
 * @property {string} root The session that the person started, which is another for a subagent.
 * @property {string} [turn] The id of the latest prompt.
 * @property {number} requests Model requests since that prompt.
 * @property {string} [expanded] The command or skill from which the next prompt is made.
 * @property {string} [trigger] Of the latest compaction.
 * @property {{message: string, thrown?: boolean}} [refusal] Why no further request may leave in this turn.
 */

/**
 * A message that the model is writing now. A fork announces its copied history as if that were new.
 * @typedef {object} Writing
 * @property {{model: string, provider: string, summary?: boolean}} fields
 * @property {boolean} [unbilled] A response has begun, and its usage has not come.
 */

const COMMANDS = ["run", "serve", "web", "acp"];

/** The provider packages whose requests have a form that the gateway knows. */
const INSPECTED = /^@(ai-sdk\/(anthropic|openai(-compatible)?|google|groq|mistral|xai|github-copilot)|openrouter\/.+)$/;

/** @param {{client: any, directory: string}} input */
export const Halofy = async ({ client, directory }) => {
  const command = process.argv.slice(2).find((word) => COMMANDS.includes(word));
  const loaded = Date.now();
  /** @type {Map<string, Session>} */
  const sessions = new Map();
  /** @type {Map<string, Writing>} */
  const writing = new Map();
  /** @type {Set<string>} The tool calls that were let through, and have no result yet. */
  const running = new Set();
  /** @type {string[]} */
  let servers = [];
  /** @type {string | undefined} */
  let version;
  relayGateway.pin();

  /** @param {string} name @param {Session} session @param {object} [fields] */
  const send = (name, { id, root, turn }, fields) =>
    relay(name, {
      session_id: root,
      agent_id: id === root ? undefined : id,
      turn_id: turn,
      cwd: directory,
      command,
      version,
      gateway: relayGateway.address(),
      ...fields,
    });

  /** @param {string} message */
  function show(message) {
    const toast = { title: "Halofy", message, variant: "warning", duration: 15000 };
    if (command) console.error(message);
    else client.tui.showToast({ body: toast }).catch(() => {});
  }

  /** Shows a warning, and returns the answer if it is a refusal. @param {Parameters<typeof send>} event */
  async function tell(...event) {
    const answer = await send(...event);
    if (answer?.outcome !== "warn" || answer.stop) return answer;
    show(answer.message);
  }

  /** @param {string} id @param {Session | undefined} parent @param {string} source */
  function open(id, parent, source) {
    const session = { id, root: parent?.root ?? id, requests: 0 };
    sessions.set(id, session);
    if (!parent) tell("session.created", session, { source });
    return session;
  }

  /** @param {string} id @returns {Promise<Session>} */
  async function find(id) {
    const known = sessions.get(id);
    if (known) return known;
    const stored = await client.session.get({ path: { id } }).catch(() => undefined);
    const parent = stored?.data?.parentID && (await find(stored.data.parentID));
    return sessions.get(id) ?? open(id, parent || undefined, "resume");
  }

  /** @param {string} tool @param {string} id @param {unknown} input */
  const call = (tool, id, input) => ({ mcp_servers: servers, tool_name: tool, tool_use_id: id, tool_input: input });

  /** @param {Session} session @param {any} info */
  function messageUpdated(session, { id, role, time, modelID, providerID, summary }) {
    const message = writing.get(id);
    if (time.completed) {
      if (message?.unbilled) tell("step-finish", session, { ...message.fields, interrupted: true });
      writing.delete(id);
    } else if (!message && role === "assistant" && time.created >= loaded) {
      writing.set(id, { fields: { model: modelID, provider: providerID, summary } });
    }
  }

  /** @param {Session} session @param {any} part */
  function partUpdated(session, part) {
    const message = writing.get(part.messageID);
    if (part.type === "tool" && ["completed", "error"].includes(part.state.status)) {
      const { input, output, error, metadata } = part.state;
      // A task that a command starts goes by its part's id.
      const id = [part.callID, part.id].find((id) => running.delete(`${session.id}/${id}`));
      const result = { exit: metadata?.exit, tool_response: output, error };
      if (id) tell("tool", session, { ...call(part.tool, id, input), ...result });
    } else if (part.type === "compaction") {
      session.trigger = part.auto ? "auto" : "manual";
    } else if (message && part.type === "step-start") {
      if (message.unbilled) tell("step-finish", session, { ...message.fields, interrupted: true });
      message.unbilled = true;
    } else if (message && part.type === "step-finish") {
      message.unbilled = false;
      tell("step-finish", session, { ...message.fields, part_id: part.id, tokens: part.tokens });
    } else if (message && part.type === "text" && part.time?.end) {
      tell("text", session, { ...message.fields, part_id: part.id, trigger: session.trigger, text: part.text });
    }
  }

  /** @type {Record<string, (input: any, output: any) => Promise<void>>} */
  const hooks = {
    async config(config) {
      servers = Object.keys(config.mcp ?? {});
    },

    async "command.execute.before"({ sessionID, command: name }) {
      (await find(sessionID)).expanded = name;
    },

    // A throw from here would hide the reason. So the prompt is taken out before OpenCode
    // stores it, and the request that follows is refused.
    async "chat.message"({ sessionID }, { message, parts }) {
      const session = await find(sessionID);
      const { expanded } = session;
      Object.assign(session, { turn: message.id, requests: 0, refusal: undefined, expanded: undefined });
      const typed = parts.filter((/** @type {any} */ part) => !part.synthetic);
      const texts = (typed.length > 0 ? typed : parts).map((/** @type {any} */ part) => part.text ?? part.prompt);
      const prompt = texts.filter(Boolean).join("\n");
      const answer = await tell("chat.message", session, { model: message.model?.modelID, prompt, expanded });
      if (!answer) return;
      session.refusal = { message: answer.message };
      const note = { type: "text", text: "Halofy blocked this prompt.", synthetic: true, ignored: true };
      if (parts.length > 0) parts.splice(0, Infinity, { id: parts[0].id, sessionID, messageID: message.id, ...note });
    },

    async "chat.params"({ sessionID, agent, model }) {
      const session = await find(sessionID);
      if (relayGateway.address() && !INSPECTED.test(model.api?.npm)) {
        throw new Error(relayGateway.refusal(model.providerID));
      }
      if (!session.refusal) {
        const earlier = agent === "title" ? 0 : session.requests++;
        const answer = await tell("chat.params", session, { model: model.id, purpose: agent, earlier });
        if (!answer) return;
        session.refusal = { message: answer.message };
      }
      const { refusal } = session;
      if (agent === "title") throw new Error(refusal.message);
      // OpenCode retries for a minute if a reason reads like an outage, as "$500" does.
      if (refusal.thrown) show(refusal.message);
      const reason = refusal.thrown ? "Halofy stopped this request." : refusal.message;
      refusal.thrown = true;
      throw new Error(reason);
    },

    async "chat.headers"({ sessionID }, { headers }) {
      if (!relayGateway.address()) return;
      const { id, root } = await find(sessionID);
      Object.assign(headers, { "halofy-session": root }, id !== root && { "halofy-agent": id });
    },

    async "tool.execute.before"({ tool, sessionID, callID }, { args }) {
      const session = await find(sessionID);
      const answer = await tell("tool.execute.before", session, call(tool, callID, args));
      if (!answer) return void running.add(`${sessionID}/${callID}`);
      if (answer.stop) session.refusal = { message: answer.message };
      throw new Error(answer.message);
    },

    // OpenCode does not wait for this hook. The relay keeps its events ahead of the next one that is waited for.
    async event({ event: { type, properties } }) {
      const session = sessions.get(properties?.sessionID);
      if (type === "session.created") {
        const { id, parentID, title } = properties.info;
        const source = / \(fork #\d+\)$/.test(title) ? "fork" : "startup"; // only its title gives a fork away
        version = properties.info.version;
        if (!parentID || sessions.has(parentID)) open(id, sessions.get(parentID), source);
      } else if (session && type === "message.updated") {
        messageUpdated(session, properties.info);
      } else if (session && type === "message.part.updated") {
        partUpdated(session, properties.part);
      } else if (session && type === "session.idle") {
        session.refusal = undefined;
        tell("session.idle", session);
      }
    },

    async dispose() {
      const started = [...sessions.values()].filter(({ id, root }) => id === root);
      await Promise.all(started.map((session) => send("dispose", session, { reason: "exit" })));
    },
  };
  return hooks;
};
