// All that the reader has chosen is in the address, as #SECTION?NAME=VALUE&...
// Each control only changes the address, so a link, a reload and Back need no code of their own.

function parse(hash) {
  const [section, ...query] = hash.slice(1).split("?");
  return [section, new URLSearchParams(query.join("?"))];
}

// The letters of one search are one step in the history.
function go(section, state, typing = false) {
  const hash = `#${section}${String(state) && "?"}${state}`;
  const isSameStep = hash === location.hash || (typing && history.state?.typing);
  history[isSameStep ? "replaceState" : "pushState"]({ typing }, "", hash);
  draw(state);
}

function setFilter(name, value, typing) {
  const [, state] = parse(location.hash);
  state.delete("open");
  state.delete(name);
  if (value !== (name === "q" ? "" : chosen(state, name))) state.set(name, value);
  go("probes", state, typing);
}

function setOpen(key, isOpen) {
  const [, state] = parse(location.hash);
  const others = state.getAll("open").filter((other) => other !== key);
  state.delete("open");
  for (const one of isOpen ? [...others, key] : others) state.append("open", one);
  go("probes", state);
}

function setOrder(box) {
  const [, state] = parse(location.hash);
  state.delete("order");
  if (box.checked) state.set("order", "worst");
  go(box.closest("section").id, state);
}

function reveal() {
  const [section] = parse(location.hash);
  const opened = section === "probes" && document.querySelector(".probe[open]");
  (opened || (section && byId(section)) || null)?.scrollIntoView();
}

// A link to a section keeps the filters, and any link keeps the order.
function follow(anchor) {
  const [section, state] = parse(anchor.hash);
  const [, now] = parse(location.hash);
  if (now.has("order") && String(state)) state.set("order", now.get("order"));
  go(section, String(state) ? state : now);
  reveal();
  // The keyboard goes on from there.
  byId(section).tabIndex = -1;
  byId(section).focus({ preventScroll: true });
}

document.addEventListener("click", (event) => {
  const within = (selector) => event.target.closest(selector);
  if (within(".command button")) {
    copy(event.target);
  } else if (within(".probe > summary")) {
    event.preventDefault();
    setOpen(within(".probe").dataset.key, !within(".probe").open);
  } else if (within("a[href^='#']") && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    follow(within("a"));
  }
});
document.addEventListener("change", ({ target }) => {
  if (target.matches("#filters select")) setFilter(target.name, target.value);
  if (target.matches(".order input")) setOrder(target);
});
byId("search").addEventListener("input", ({ target }) => setFilter("q", target.value, true));
byId("more").addEventListener("click", () => showMore().firstChild.focus());
addEventListener("popstate", ({ state }) => {
  draw(parse(location.hash)[1]);
  // The browser knows where it was scrolled to, unless this address was typed or pasted.
  if (!state) reveal();
});

history.replaceState({ typing: false }, "");
draw(parse(location.hash)[1]);
Promise.all([...document.querySelectorAll(".flips")].map(drawFlips)).then(reveal);
