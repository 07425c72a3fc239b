// One probe: its story, its replies and its commands. And the rows of those that flipped.

const TONES = new Map([
  ...["gold", "expected"].map((note) => [note, "passed"]),
  ...["stale", "expired", "leaked", "revoked", "forgotten", "future"].map((note) => [note, "failed"]),
]);
const FIRST_FLIPS = 10;
const MORE_FLIPS = 100;
const BRIEF_EVIDENCE = 3;
const BRIEF_TEXT = 90;

function momentItem({ time, action, scope, text }, className) {
  const label = [time.slice(0, 16).replace("T", " "), action, scope].filter(Boolean).join(" · ");
  const note = className === "background" && badge("background, returned", "");
  return element("li", className, minor(label), note, element("div", "text", text));
}

function timeline({ told, background, asked, leftOut }) {
  const steps = told.map((moment) => [moment, ""]);
  for (const moment of background) {
    const later = steps.findIndex(([{ time }]) => Date.parse(time) > Date.parse(moment.time));
    steps.splice(later < 0 ? steps.length : later, 0, [moment, "background"]);
  }
  if (asked) steps.push([asked, "asked"]);
  if (!steps.length) return null;
  const list = element("ol", "timeline", ...steps.map((step) => momentItem(...step)));
  return element("div", "", list, leftOut && element("p", "minor left-out", leftOut));
}

// Items that bear on the verdict are shown, whatever their rank.
function evidenceList({ evidence, asked }, most = Infinity) {
  if (!evidence.length) return asked && minor("nothing came back");
  const ranked = evidence.map((item, place) => ({ ...item, rank: place + 1 }));
  const telling = [...ranked].sort((one, other) => !one.note - !other.note).slice(0, most);
  const items = ranked
    .filter((item) => telling.includes(item))
    .map(({ text, note, rank }) => {
      const mark = note && badge(note, TONES.get(note) ?? "");
      const letters = [...text];
      const isCut = !note && most < Infinity && letters.length > BRIEF_TEXT;
      const shown = isCut ? `${letters.slice(0, BRIEF_TEXT).join("")}...` : text;
      return Object.assign(element("li", "", mark, element("span", "text", shown)), { value: rank });
    });
  const hidden = evidence.length - items.length;
  const list = element("ol", "evidence", ...items);
  return hidden ? element("div", "", list, minor(`and ${counted(hidden)} more`)) : list;
}

function reply(title, outcome, ...content) {
  return element("div", "reply", element("div", "", badge(outcome), minor(title)), ...content);
}

async function replies(probe, most) {
  const side = async (one) => {
    const details = await detailsOf(one);
    const reason = one.reason && element("p", "", one.reason);
    const answer = details.answer && element("p", "text", minor("Answer "), details.answer);
    return reply(one.series, one.outcome, reason, answer, evidenceList(details, most));
  };
  const before =
    probe.before === null
      ? reply("baseline", probe.was, element("p", "minor", "A baseline keeps no replies."))
      : await side(probes[probe.before]);
  return element("div", "replies", before, await side(probe));
}

function command(label, text) {
  if (!text) return null;
  const copy = button("Copy");
  copy.setAttribute("aria-label", `Copy: ${label}`);
  return element("div", "command", element("code", "", text), copy);
}

async function copy(pressed) {
  const code = pressed.previousElementSibling;
  getSelection().selectAllChildren(code);
  let done = true;
  try {
    await navigator.clipboard.writeText(code.textContent);
  } catch {
    // A page that is served over plain HTTP has no clipboard.
    done = document.execCommand("copy");
  }
  pressed.textContent = done ? "Copied" : "Selected";
  setTimeout(() => (pressed.textContent = "Copy"), 3000);
}

function pairs(values, show) {
  const items = Object.entries(values).map(([name, value]) =>
    element("li", "", minor(name), " ", show(value)),
  );
  return items.length ? element("ul", "pairs", ...items) : null;
}

function reading({ statement, value, stance, words }) {
  const why = words ? `by the words "${words}"` : "since nothing qualifies it";
  return `"${statement}" gives "${value}" as ${stance}, ${why}.`;
}

async function story(probe) {
  const details = await detailsOf(probe);
  const { about, expected, answer, quote, settled, replays, rerun, shrink, scores, tags } = details;
  const isPaired = probe.before !== null;
  const fields = {
    Checks: about,
    Timeline: timeline(details),
    Expected: expected,
    Replies: isPaired && (await replies(probe)),
    Answer: !isPaired && answer,
    Evidence: !isPaired && evidenceList(details),
    Read: quote && reading(quote),
    Judge: settled && "The rules left it undecided, and the judge decided.",
    Baseline: !isPaired && probe.was,
    "Later plays": replays.join(", "),
    "Node id": command("node id", probe.node),
    Rerun: command("rerun", rerun),
    Shrink: command("shrink", shrink),
    "": rerun && minor(enginesByLabel.get(probe.series).caveats),
    Tags: pairs(tags, String),
    Scores: pairs(scores, (value) => (value === null ? "-" : String(+value.toFixed(3)))),
  };
  const entries = Object.entries(fields).filter(([, value]) => value);
  const terms = entries.map(([name, value]) => [element("dt", "", name), element("dd", "", value)]);
  return element("dl", "", ...terms.flat());
}

async function flipRow(probe) {
  const { series, pool, change, key, node, axis, question, excuse } = probe;
  const tone = change === "newly_passing" ? "passed" : "failed";
  const title = link({ series, pool, change, open: key }, element("code", "", node));
  const where = minor([axis, excuse].filter(Boolean).join(" · "));
  const head = element("div", "head", badge(spaced(change), tone), title, where);
  const both = await replies(probe, BRIEF_EVIDENCE);
  return element("div", "flip", head, element("p", "text", question), both);
}

async function drawFlips(box) {
  const { series, pool } = box.dataset;
  const waiting = probes
    .filter((probe) => probe.change && probe.series === series && probe.pool === pool)
    .sort((one, other) => flipKinds.indexOf(one.change) - flipKinds.indexOf(other.change));
  const more = button("");
  const draw = async (count) => {
    more.before(...(await Promise.all(waiting.splice(0, count).map(flipRow))));
    more.textContent = `Show ${counted(Math.min(waiting.length, MORE_FLIPS))} more`;
    more.hidden = !waiting.length;
  };
  more.addEventListener("click", () => draw(MORE_FLIPS));
  box.append(more);
  await draw(FIRST_FLIPS);
}
