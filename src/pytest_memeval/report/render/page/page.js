// The list of probes. Text from a report only ever becomes a text node.
"use strict";

const PAGE = 100;
const TONES = new Map([
  ...["gold", "expected"].map((note) => [note, "passed"]),
  ...["stale", "expired", "leaked", "forgotten", "future"].map((note) => [note, "failed"]),
]);
const byId = (id) => document.getElementById(id);
const { chunk, columns, rows } = JSON.parse(byId("index").textContent);
const probes = rows.map((row, place) => {
  const probe = { place };
  columns.forEach((name, column) => (probe[name] = row[column]));
  probe.words = `${probe.id} ${probe.question}`.toLowerCase();
  return probe;
});
const selects = [...document.querySelectorAll("#filters select")];
const chunks = document.querySelectorAll("script.chunk");
const unpacked = new Map();
let matching = [];

function element(name, className, ...children) {
  const node = document.createElement(name);
  if (className) node.className = className;
  node.append(...children.filter((child) => child || child === 0));
  return node;
}

const spaced = (code) => code.replaceAll("_", " ");
const minor = (text) => text && element("span", "minor", text);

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

function momentItem({ time, action, scope, text }, className) {
  const label = [time.slice(0, 16).replace("T", " "), action, scope].filter(Boolean).join(" · ");
  return element("li", className, minor(label), element("div", "text", text));
}

function evidenceItem({ text, note }) {
  const badge = note && element("span", `badge ${TONES.get(note) ?? ""}`, note);
  return element("li", "", badge, element("span", "text", text));
}

function pairs(values, show) {
  const items = Object.entries(values).map(([name, value]) =>
    element("li", "", minor(name), " ", show(value)),
  );
  return items.length ? element("ul", "pairs", ...items) : null;
}

function body(details, outcome) {
  const { about, told, asked, expected, evidence, answer, reason, scores, tags } = details;
  const steps = [...told.map((step) => momentItem(step)), asked && momentItem(asked, "asked")];
  const ranked = evidence.length && element("ol", "evidence", ...evidence.map(evidenceItem));
  const fields = {
    Checks: about,
    [outcome === "failed" ? "Why it failed" : "Reason"]: reason,
    Timeline: steps.some(Boolean) && element("ol", "timeline", ...steps),
    Expected: expected,
    Answer: answer,
    Evidence: ranked || (asked && minor("nothing came back")),
    Tags: pairs(tags, String),
    Scores: pairs(scores, (value) => (value === null ? "-" : String(+value.toFixed(3)))),
  };
  const entries = Object.entries(fields).filter(([, value]) => value);
  const terms = entries.map(([name, value]) => [element("dt", "", name), element("dd", "", value)]);
  return element("dl", "", ...terms.flat());
}

function probeRow(probe) {
  const where = [probe.series, probe.run, probe.axis, spaced(probe.cause)].filter(Boolean);
  const summary = element(
    "summary",
    "",
    element("span", `badge ${probe.outcome}`, probe.outcome),
    element("code", "", probe.id),
    minor(where.join(" · ")),
    element("span", "question", probe.question),
  );
  const row = element("details", "probe", summary);
  const fill = async () => row.append(body(await detailsOf(probe), probe.outcome));
  row.addEventListener("toggle", fill, { once: true });
  return row;
}

// Only a page of rows is in the document at first, however many probes there are.
function showMore() {
  const list = byId("list");
  const start = list.children.length;
  list.append(...matching.slice(start, start + PAGE).map(probeRow));
  const [shown, found, all] = [list.children, matching, probes].map((items) =>
    items.length.toLocaleString("en"),
  );
  byId("found").textContent = `${found} of ${all} results match. Showing ${shown}.`;
  byId("more").hidden = list.children.length === matching.length;
  return list.children[start];
}

function filter() {
  const words = byId("search").value.toLowerCase().split(/\s+/);
  const chosen = selects.filter((s) => s.selectedIndex > 0).map((s) => [s.name, s.value]);
  matching = probes.filter(
    (probe) =>
      chosen.every(([name, value]) => probe[name] === value) &&
      words.every((word) => probe.words.includes(word)),
  );
  byId("list").replaceChildren();
  showMore();
}

function showAxis(link) {
  byId("search").value = "";
  for (const select of selects) {
    const values = [...select.options].map((option) => option.value);
    select.selectedIndex = Math.max(0, values.indexOf(link.dataset[select.name], 1));
  }
  filter();
}

for (const select of selects) {
  const values = [...new Set(probes.map((probe) => probe[select.name]))].sort();
  select.append(...values.map((value) => new Option(value || "(none)", value)));
  select.parentElement.hidden = values.length < 2;
}
for (const link of document.querySelectorAll("a[data-axis]")) {
  link.addEventListener("click", () => showAxis(link));
}
byId("filters").addEventListener("input", filter);
byId("filters").addEventListener("change", (event) => event.target.name && filter());
byId("more").addEventListener("click", () => showMore().firstChild.focus());
filter();
