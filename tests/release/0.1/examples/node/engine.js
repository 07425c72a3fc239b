// A small memory engine for pytest-memeval. It needs Node 18 or later, and no packages.
//
//   pytest memeval --memeval-sut="stdio:node examples/node/engine.js" --memeval-suite=conformance
//
//   node examples/node/engine.js --http 8765
//   pytest memeval --memeval-sut=http://127.0.0.1:8765 --memeval-suite=conformance
//
// docs/wire.md describes the messages.

const http = require("node:http");
const readline = require("node:readline");

// The memory: put your own here.

const shelves = new Map();
const keyOf = (scope) => JSON.stringify([scope.user, scope.workspace]);
const shelf = (scope) => shelves.get(keyOf(scope)) ?? [];
const words = (text) => new Set(text.toLowerCase().match(/[\p{L}\p{N}]{3,}/gu));

function remember({ id, text, time, scope, speaker }) {
  if (!shelves.has(keyOf(scope))) shelves.set(keyOf(scope), []);
  shelf(scope).push({ text: speaker ? `${speaker}: ${text}` : text, source_ids: [id], time });
}

function erase(scope, ids) {
  shelves.set(keyOf(scope), shelf(scope).filter((item) => !ids.includes(item.source_ids[0])));
}

const methods = {
  // Only the scopes that this client wrote to, so that others can share the server.
  reset: ({ scopes }) => scopes.forEach((scope) => shelves.delete(keyOf(scope))),

  ingest: ({ events }) => events.forEach(remember),

  write({ fact }) {
    if (fact.supersedes) erase(fact.scope, [fact.supersedes]);
    remember(fact);
  },

  query({ query }) {
    const asked = words(query.text);
    const shared = (text) => [...words(text)].filter((word) => asked.has(word)).length;
    return shelf(query.scope)
      .map((item) => ({ ...item, score: shared(item.text) }))
      .filter((item) => item.score > 0)
      .sort((a, b) => b.score - a.score)
      .slice(0, query.top_k);
  },

  forget({ request }) {
    if (request.source_ids) erase(request.scope, request.source_ids);
    else shelves.delete(keyOf(request.scope));
  },

  export: ({ request }) => shelf(request.scope),
};

// The protocol: the same for any engine.

const HELLO = {
  op: "hello_ack",
  ok: true,
  contract_version: "b2",
  identity: { id: "word-overlap", version: "1.0" },
  memeval: {
    version: 1,
    methods: Object.keys(methods),
    features: ["scopes", "source_ids"],
    parallel: true,
  },
};

async function reply(text) {
  let id;
  try {
    const message = JSON.parse(text);
    id = message.id;
    if (message.op === "hello") return HELLO;
    if (message.op === "shutdown") return { op: "shutdown_ack", ok: true };
    const method = message.op.replace("memeval.", "");
    if (!Object.hasOwn(methods, method)) throw new Error(`Unknown op: ${message.op}`);
    return { id, ok: true, result: await methods[method](message) };
  } catch (error) {
    return { id, ok: false, error: { code: "operation_failed", message: error.stack } };
  }
}

// stdout is for replies alone. Log with console.error.
async function serveStdio() {
  for await (const line of readline.createInterface({ input: process.stdin })) {
    console.log(JSON.stringify(await reply(line)));
  }
}

function serveHttp(port) {
  const server = http.createServer((request, response) => {
    const chunks = [];
    request.on("data", (chunk) => chunks.push(chunk));
    request.on("end", async () => {
      response.setHeader("Content-Type", "application/json");
      response.end(JSON.stringify(await reply(Buffer.concat(chunks).toString())));
    });
  });
  server.listen(port, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}`));
}

if (process.argv[2] === "--http") serveHttp(Number(process.argv[3] ?? 8765));
else serveStdio();
