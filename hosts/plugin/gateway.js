/**
 * Sends the host's model requests through Halofy's gateway. It takes them at the last point, in fetch, so that it
 * needs no setting of the host's and misses no title or compaction. The service's file is read for each, so turning
 * the gateway on or off needs no restart. TLS shows that whoever listens is the service.
 */
const relayGateway = (() => {
  const MODEL_CALL = /\/(messages(\/count_tokens)?|responses(\/\w+)?|chat\/completions)\/?$|:(\w*Content|countTokens)$/;

  /** @returns {{address: string, certificate: string} | undefined} It throws if the file is there but unreadable. */
  function published() {
    const path = relaySettings.gateway;
    return path && relayFs.existsSync(path) ? JSON.parse(relayFs.readFileSync(path, "utf8")).data : undefined;
  }

  /** @type {import("node:https").Agent | undefined} */
  let agent;

  /** Bun would ask a proxy for loopback too. The lists that are set keep all that they have. */
  function avoidProxy() {
    const { env } = process;
    if (!env.HTTPS_PROXY && !env.https_proxy) return;
    const set = ["NO_PROXY", "no_proxy"].filter((name) => env[name]);
    for (const name of set.length ? set : ["NO_PROXY"]) {
      const list = env[name]?.split(",").filter(Boolean) ?? [];
      if (!list.includes("*") && !list.includes("127.0.0.1")) env[name] = [...list, "127.0.0.1"].join();
    }
  }

  /** @param {Request} request @param {Buffer} body @returns {Promise<Response>} */
  async function forward(request, body) {
    const { address, certificate } = published() ?? {};
    const [https, { Readable }] = await Promise.all([import("node:https"), import("node:stream")]);
    avoidProxy();
    const headers = Object.fromEntries(request.headers);
    if (headers["content-encoding"] === "zstd") {
      body = (await import("node:zlib")).zstdDecompressSync(body);
      delete headers["content-encoding"];
    }
    const { origin, pathname, search } = new URL(request.url);
    const options = {
      method: "POST",
      headers: { ...headers, host: address, "content-length": body.length, "halofy-destination": origin + pathname },
      agent: (agent ??= new https.Agent({ keepAlive: true })),
      ca: relayFs.readFileSync(certificate ?? ""),
      rejectUnauthorized: true,
      signal: request.signal,
    };
    return new Promise((resolve, reject) => {
      const call = https.request(`https://${address}/halofy/${relaySettings.args[0]}/${search}`, options, (reply) => {
        const received = Object.entries(reply.headers).map(([name, value]) => [name, `${value}`]);
        const stream = /** @type {ReadableStream} */ (Readable.toWeb(reply));
        resolve(new Response(stream, { status: reply.statusCode, headers: Object.fromEntries(received) }));
      });
      const down = "Halofy's gateway did not answer, so nothing was sent. `halofy-agent doctor` says why.";
      call.on("error", (cause) => reject(request.signal.aborted ? cause : new Error(down, { cause }))).end(body);
    });
  }

  /** @param {Buffer} body An MCP server's endpoint may end in /messages too. */
  function isRPC(body) {
    return body.includes('"jsonrpc":') && "jsonrpc" in JSON.parse(body.toString());
  }

  /** @param {unknown} url */
  const forModel = (url) => URL.canParse(`${url}`) && MODEL_CALL.test(new URL(`${url}`).pathname);

  /** @param {() => string | undefined} session Names the session, for a host that does not put it in a header. */
  function takeOver(session) {
    const direct = globalThis.fetch;
    globalThis.fetch = new Proxy(direct, {
      async apply(_, self, [input, init]) {
        const posts = (init?.method ?? input?.method)?.toUpperCase() === "POST";
        if (!posts || !forModel(input?.url ?? input) || !published()) return direct.call(self, input, init);
        const request = new Request(input, init);
        const body = Buffer.from(await request.arrayBuffer());
        const { url, method, headers } = request;
        if (!headers.has("content-encoding") && isRPC(body)) return direct(url, { ...init, method, headers, body });
        const id = session();
        if (id) headers.set("halofy-session", id);
        return forward(request, body);
      },
    });
    if (!globalThis.WebSocket) return;
    globalThis.WebSocket = new Proxy(globalThis.WebSocket, {
      construct(Socket, args, kind) {
        if (forModel(args[0]) && published()) throw new Error("Halofy's gateway carries no WebSockets.");
        return Reflect.construct(Socket, args, kind); // after a refusal, hosts fall back to fetch
      },
    });
  }

  // A host may load its plugins anew, or once for each project.
  const shared = (/** @type {any} */ (globalThis)[Symbol.for("halofy.gateway")] ??= { taken: false });

  return {
    /** Takes over the host's requests. @param {string} [session] The session that they belong to from now on. */
    pin(session) {
      shared.session = session;
      if (!shared.taken) takeOver(() => shared.session);
      shared.taken = true;
    },

    /** @returns {string | undefined} The gateway's address, if it is on. */
    address() {
      try {
        return published()?.address;
      } catch {
        return "unreadable";
      }
    },

    /** @param {string} what A provider that the gateway cannot carry. */
    refusal: (what) => `Halofy's gateway cannot inspect requests to ${what}. Choose a model of another provider.`,
  };
})();
