// The list of probes and the order of the tables, as the address has them.

const PAGE = 50;
// The value of a filter that is off. An empty one stands for probes that have none.
const ALL = "*";
const selects = [...document.querySelectorAll("#filters select")];
const tables = [...document.querySelectorAll("tbody")].map((body) => [body, [...body.rows]]);
let matching = [];
let drawnFor = null;

const chosen = (state, name) => state.get(name) ?? (name === "series" ? focus : ALL);

function probeRow(probe) {
  const summary = element(
    "summary",
    "",
    badge(probe.outcome),
    element("code", "", probe.node),
    minor(probe.where),
    element("span", "question", probe.question, probe.question && " ", minor(probe.reason)),
  );
  const row = element("details", "probe", summary);
  row.dataset.key = probe.key;
  row.addEventListener("toggle", async () => row.append(await story(probe)), { once: true });
  return row;
}

// Only a page of rows is in the document at first, however many probes there are.
function showMore() {
  const list = byId("list");
  const start = list.children.length;
  list.append(...matching.slice(start, start + PAGE).map(probeRow));
  byId("more").hidden = list.children.length === matching.length;
  byId("more").textContent = `Show more (${counted(matching.length - list.children.length)} left)`;
  return list.children[start];
}

function drawList(state, opened) {
  const words = searchable(state.get("q") ?? "").split(/\s+/).filter(Boolean);
  const [[, series], ...others] = selects.map(({ name }) => [name, chosen(state, name)]);
  let anywhere = probes;
  for (const [name, value] of others) {
    if (value !== ALL) anywhere = anywhere.filter((probe) => probe[name] === value);
  }
  for (const word of words) anywhere = anywhere.filter((probe) => probe.words.includes(word));
  const isOwn = (probe) => series === ALL || probe.series === series;
  matching = anywhere.filter(isOwn);
  // An open probe must be in view, however far down the list it belongs.
  if (opened.size) {
    const buried = matching.slice(Math.max(0, PAGE - opened.size)).filter((probe) => opened.has(probe.key));
    matching = [...new Set([...buried, ...matching])];
  }
  byId("list").replaceChildren();
  showMore();

  const all = counted(probes.filter(isOwn).length);
  const whose = series === ALL ? "" : ` of ${series}`;
  byId("found").replaceChildren(`${counted(matching.length)} of ${all} results${whose} match.`);
  if (!matching.length && anywhere.length) {
    const wider = { ...Object.fromEntries(state), series: ALL };
    byId("found").append(" ", link(wider, `Other engines have ${counted(anywhere.length)}.`));
  }
}

function drawFilters(state) {
  const words = state.get("q") ?? "";
  if (byId("search").value !== words) byId("search").value = words;
  for (const select of selects) {
    const value = chosen(state, select.name);
    // A link may come from another page, and name what this one lacks.
    if (![...select.options].some((option) => option.value === value)) {
      select.append(new Option(value, value));
    }
    select.value = value;
    select.parentElement.hidden = select.options.length < 3;
  }
}

function drawOrder(worstFirst) {
  const mark = (row) => row.querySelector("[data-rank]");
  const rank = (row) => Number(mark(row).dataset.rank);
  for (const box of document.querySelectorAll(".order input")) box.checked = worstFirst;
  for (const [body, original] of tables) {
    const moving = original.filter(mark);
    if (worstFirst) moving.sort((one, other) => rank(one) - rank(other) || 0);
    // Totals keep their place.
    const order = original.map((row) => (mark(row) ? moving.shift() : row));
    if (order.some((row, place) => body.rows[place] !== row)) body.append(...order);
  }
}

function draw(state) {
  const opened = new Set(state.getAll("open"));
  const rowsNow = () => [...byId("list").children];
  const filters = JSON.stringify([state.get("q"), ...selects.map((s) => chosen(state, s.name))]);
  const present = rowsNow().filter((row) => opened.has(row.dataset.key));
  drawFilters(state);
  drawOrder(state.get("order") === "worst");
  if (filters !== drawnFor || present.length < opened.size) drawList(state, opened);
  drawnFor = filters;
  for (const row of rowsNow()) row.open = opened.has(row.dataset.key);
}

for (const select of selects) {
  const values = [...new Set(probes.map((probe) => probe[select.name]))];
  const isCode = select.name === "cause" || select.name === "change";
  const option = (value) => new Option((isCode ? spaced(value) : value) || "(none)", value);
  if (select.name !== "series") values.sort();
  select.append(new Option("all", ALL), ...values.map(option));
}
