// Signs or verifies the request on stdin with npm's http-message-signatures.
const { createPrivateKey, createPublicKey } = require("node:crypto");
const { readFileSync } = require("node:fs");
const { createSigner, createVerifier, httpbis } = require("http-message-signatures");

const { request, jwk, fields } = JSON.parse(readFileSync(0, "utf8"));
const key = createPrivateKey({ key: jwk, format: "jwk" });

async function sign() {
  const config = {
    key: createSigner(key, "ed25519", jwk.x),
    fields,
    params: ["keyid", "alg", "nonce", "created", "expires"],
    paramValues: { nonce: "from-node" },
  };
  return (await httpbis.signMessage(config, request)).headers;
}

function verify() {
  const verifier = { verify: createVerifier(createPublicKey(key), "ed25519") };
  return httpbis.verifyMessage({ keyLookup: async ({ keyid }) => (keyid === jwk.x ? verifier : null) }, request);
}

(fields ? sign() : verify()).then((result) => console.log(JSON.stringify(result)));
