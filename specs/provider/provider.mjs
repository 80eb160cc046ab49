// Runs oidc-provider on loopback. It prints its issuer, reads its settings from
// one line of stdin, prints "ready", and serves until stdin closes.
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

/** @typedef {{client: object, groups: Record<string, string[]>}} Settings */

const { Provider } = await import(pathToFileURL(createRequire(process.argv[2] + "/").resolve("oidc-provider")).href);
const server = createServer();
await new Promise((listening) => server.listen(0, "127.0.0.1", () => listening(null)));
const issuer = `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`;

createInterface(process.stdin)
  .on("close", () => process.exit())
  .once("line", (line) => {
    const { client, groups } = /** @type {Settings} */ (JSON.parse(line));
    const provider = new Provider(issuer, {
      clients: [client],
      pkce: { required: () => true },
      claims: { email: ["email", "email_verified"], groups: ["groups"] },
      /** @type {(request: unknown, login: string) => object} */
      findAccount: (_, login) => ({
        accountId: login,
        claims: () => ({ sub: login, email: login, email_verified: true, groups: groups[login] ?? [] }),
      }),
    });
    const answer = provider.callback();
    server.on("request", (request, response) => {
      // Its pages would fetch a font from the internet.
      response.setHeader("Content-Security-Policy", "style-src 'unsafe-inline'");
      answer(request, response);
    });
    console.log("ready");
  });
console.log(issuer);
