// The embedded results, and the one way to build an element: text only ever becomes a text node.
"use strict";

const byId = (id) => document.getElementById(id);
const { chunk, focus, flipKinds, engines, columns, rows } = JSON.parse(byId("index").textContent);
const enginesByLabel = new Map(engines.map((engine) => [engine.label, engine]));
const chunks = document.querySelectorAll("script.chunk");
const unpacked = new Map();

const spaced = (code) => code.replaceAll("_", " ");
const searchable = (text) => spaced(text).toLowerCase();
const counted = (number) => number.toLocaleString("en");

const probes = rows.map((row, place) => {
  const probe = { place };
  columns.forEach((name, column) => (probe[name] = row[column]));
  const { series, run, axis, type, cause, change, excuse } = probe;
  const engine = enginesByLabel.get(series);
  probe.key = `${probe.id}~${engine.number}.${run}`;
  const labels = [axis, type, spaced(cause), spaced(change), excuse];
  probe.where = [series, engine.runs > 1 && `run ${run}`, ...labels].filter(Boolean).join(" · ");
  // All that its row shows, and the id by which gates and waivers know it.
  const { outcome, node, where, question, reason, id } = probe;
  probe.words = searchable([outcome, node, where, question, reason, id].join("\n"));
  return probe;
});

async function unpack(number) {
  const bytes = Uint8Array.from(atob(chunks[number].textContent), (c) => c.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).json();
}

async function detailsOf({ place }) {
  const number = Math.floor(place / chunk);
  if (!unpacked.has(number)) unpacked.set(number, unpack(number));
  return (await unpacked.get(number))[place % chunk];
}

function element(name, className, ...children) {
  const node = document.createElement(name);
  if (className) node.className = className;
  node.append(...children.filter(Boolean));
  return node;
}

const minor = (text) => text && element("span", "minor", text);
const badge = (word, tone = word) => element("span", `badge ${tone}`, word);

function button(text) {
  return Object.assign(element("button", "", text), { type: "button" });
}

function link(filters, ...children) {
  const href = `#probes?${new URLSearchParams(filters)}`;
  return Object.assign(element("a", "", ...children), { href });
}
