import * as relayFs from "node:fs";
import * as relayNet from "node:net";
import * as relayOs from "node:os";
import * as relayPath from "node:path";

/**
 * @typedef {object} RelaySettings
 * @property {string[]} hook The command that does the same as this relay, more slowly.
 * @property {string[]} args The end of that command, from the host's name on.
 * @property {string} entry
 * @property {string[]} vars The only variables that are passed on.
 * @property {string[]} keyVars Those of which it is told only that they are set.
 * @property {string} [socket]
 * @property {string} [hold]
 * @property {string} [gateway]
 * @property {string[]} [companion]
 */

/**
 * @typedef {object} Answer
 * @property {"warn" | "ask" | "deny"} outcome
 * @property {string} message
 * @property {boolean} [stop] End the turn, and send the model nothing more.
 */

/**
 * Passes an event to Halofy, with its name as hook_event_name. It resolves to the answer, or to undefined
 * for silence, and never rejects. Events arrive in the order of the calls, as they were at the call.
 * @type {(name: string, payload?: object) => Promise<Answer | undefined>}
 */
const relay = (() => {
  const PATIENCE = 5000;
  const HOOK_PATIENCE = 30000 - PATIENCE - 2000; // to give up lets the action through, so nearly all that hosts allow
  const MAX_PAYLOAD = 32 << 20;
  const HEADER = 8;
  const FRAME = "HF\x01h";
  const LINKS = "HF\x01l";
  const REPLY = "HF\x01r";

  /** @param {string} id @param {string} name @param {Buffer} payload */
  function frame(id, name, payload) {
    const { args, entry, vars, keyVars, hold } = relaySettings;
    const env = [
      ...vars.filter((key) => process.env[key]).map((key) => `${key}=${process.env[key]}`),
      ...keyVars.filter((key) => process.env[key]).map((key) => `${key}=set`),
    ];
    const held = !!hold && relayFs.existsSync(hold.replace(/^~/, () => relayOs.homedir()));
    const words = [...args, name].join("\0");
    return pack(FRAME, [id, words, entry, folder(), env.join("\0"), `${process.pid}`, payload, `${held}`]);
  }

  /** @param {string} kind @param {(string | Buffer)[]} fields */
  function pack(kind, fields) {
    const message = Buffer.allocUnsafe(fields.reduce((size, field) => size + 4 + Buffer.byteLength(field), HEADER));
    let at = message.writeUInt32BE(message.length - HEADER, message.write(kind, "latin1"));
    for (const field of fields) {
      at = message.writeUInt32BE(Buffer.byteLength(field), at);
      at += typeof field === "string" ? message.write(field, at) : field.copy(message, at);
    }
    return message;
  }

  function folder() {
    try {
      return process.cwd();
    } catch {
      return ""; // it was removed
    }
  }

  /**
   * @param {string} path @param {Set<string>} seen The links on the way, which may form a loop.
   * @returns {string} The same, with its links followed, also to a file that is yet to be written.
   */
  function resolved(path, seen = new Set()) {
    if (relayFs.existsSync(path)) return relayFs.realpathSync.native(path);
    const above = relayPath.dirname(path);
    if (above === path) return path;
    const last = relayPath.join(resolved(above, seen), relayPath.basename(path));
    try {
      if (seen.has(last)) return last;
      return resolved(relayPath.resolve(last, "..", relayFs.readlinkSync(last)), seen.add(last));
    } catch {
      return last; // it is no link
    }
  }

  /** @param {string} list Paths, each with a NUL after it. */
  function links(list) {
    const pairs = list.split("\0").filter(Boolean).map((path) => [path, resolved(path)]);
    return pack(LINKS, [pairs.filter(([path, real]) => real !== relayPath.normalize(path)).flat().join("\0")]);
  }

  /** @param {Buffer} message @returns {string[] | undefined} Its kind and its fields, once all of it is there. */
  function unpack(message) {
    if (message.length < HEADER) return undefined;
    const kind = message.toString("latin1", 0, 4);
    if (kind !== REPLY && kind !== LINKS) throw new Error("not from the service");
    const end = HEADER + message.readUInt32BE(4);
    if (message.length < end) return undefined;
    const fields = [kind];
    for (let at = HEADER; at < end; ) {
      const next = at + 4 + message.readUInt32BE(at);
      fields.push(message.toString("utf8", at + 4, next));
      at = next;
    }
    return fields;
  }

  /** @param {string} path @param {Buffer} message @returns {Promise<string[]>} */
  function askService(path, message) {
    return new Promise((resolve, reject) => {
      const socket = relayNet.connect(path);
      const timer = setTimeout(() => socket.destroy(), PATIENCE);
      let received = Buffer.alloc(0);
      socket.on("error", reject).on("close", () => (clearTimeout(timer), reject()));
      socket.on("data", (chunk) => {
        try {
          const [kind, ...fields] = unpack((received = Buffer.concat([received, /** @type {Buffer} */ (chunk)]))) ?? [];
          if (!kind) return;
          received = Buffer.alloc(0);
          if (kind === LINKS) return void socket.write(links(fields[0]));
          resolve(fields);
        } catch {} // closing the socket rejects
        socket.destroy();
      });
      socket.write(message);
    });
  }

  /**
   * The hook gets the same id, so that an event which the service took without answering counts once.
   * @param {string} id @param {string} name @param {Buffer} payload @returns {Promise<string>}
   */
  async function askHook(id, name, payload) {
    const { execFile } = await import("node:child_process");
    const [program, ...args] = relaySettings.hook;
    const options = { timeout: HOOK_PATIENCE, windowsHide: true };
    return new Promise((resolve) => {
      const hook = execFile(program, ["--id", id, ...args, name], options, (_, stdout) => resolve(stdout));
      hook.stdin?.on("error", () => {}).end(payload);
    });
  }

  /** @param {string[]} command */
  async function summon([program, ...args]) {
    const { spawn } = await import("node:child_process");
    const cwd = program.replace(/[^/\\]*$/, "");
    spawn(program, args, { cwd, detached: true, stdio: "ignore", windowsHide: true }).on("error", () => {}).unref();
  }

  /** @param {string} name @param {Buffer} payload @returns {Promise<string>} What the adapter printed. */
  async function deliver(name, payload) {
    const { socket, companion } = relaySettings;
    const id = crypto.randomUUID();
    const reply = socket && (await askService(socket, frame(id, name, payload)).catch(() => undefined));
    if (!reply) return askHook(id, name, payload);
    const [stdout, , , summoned] = reply;
    if (summoned === "true" && companion) await summon(companion).catch(() => {});
    return stdout;
  }

  /** @param {string} name @param {object} [payload] */
  function encode(name, payload) {
    try {
      return Buffer.from(JSON.stringify({ hook_event_name: name, ...payload })).subarray(0, MAX_PAYLOAD);
    } catch {
      return Buffer.alloc(0); // the service still learns what it was asked, and that it could not be read
    }
  }

  /** @type {Promise<any>} */
  let last = Promise.resolve();
  return (name, payload) => {
    const encoded = encode(name, payload);
    return (last = last
      .then(() => deliver(name, encoded))
      .then((printed) => (printed ? JSON.parse(printed) : undefined))
      .catch(() => undefined));
  };
})();
