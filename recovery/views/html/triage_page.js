// The triage page's list. The address holds its state, and `draw` makes the page agree with the address.

const ROWS_AT_ONCE = 100; // laying out a thousand would slow every sort and keystroke
const VERDICTS = ["all", "recover", "unsure", "discard"];
const read = (id) => JSON.parse(byId(id).textContent);
const number = (count) => count.toLocaleString("en");
const lacks = (value) => value === null || value === "";

const overview = read("overview");
const sessions = overview.sessions;
const greatestRisk = sessions.reduce((most, session) => Math.max(most, session.risk), 1);
const severalProjects = sessions.some((session) => session.project !== sessions[0].project);
const collator = new Intl.Collator();
const table = byId("sessions");
for (const header of table.querySelectorAll("th")) if (sessions.every((session) => lacks(session[header.dataset.key]))) header.remove();
const headers = [...table.querySelectorAll("th")];

let state;
let terms = [];
let shown = [];
let drawn = 0;
let typing = false; // a run of keystrokes is one step for Back

// The address

const DEFAULTS = { q: "", verdict: "all", sort: "verdict", open: sessions.length === 1 ? sessions[0].id : "" };

function stateInAddress() {
  const given = { ...DEFAULTS, ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))) };
  if (!VERDICTS.includes(given.verdict)) given.verdict = DEFAULTS.verdict;
  if (!headerOf(given.sort)) given.sort = DEFAULTS.sort;
  return given;
}

function remember(changes) {
  Object.assign(state, changes);
  const differing = Object.keys(DEFAULTS).filter((name) => state[name] !== DEFAULTS[name]);
  const address = `#${new URLSearchParams(differing.map((name) => [name, state[name]]))}`;
  if (address !== (location.hash || "#")) history[typing && "q" in changes ? "replaceState" : "pushState"](null, "", address);
  typing = "q" in changes;
}

function change(changes) {
  remember(changes);
  draw();
}

/** Shows what the address says, and goes to the session that was opened last. */
function arrive() {
  [state, typing] = [stateInAddress(), false];
  byId("query").value = state.q;
  draw();
  const last = shown.findIndex((session) => session.key === openKeys().at(-1));
  if (last >= 0 && sessions.length > 1) focusRow(last);
}

const headerOf = (sort) => headers.find((header) => header.dataset.name === sort.replace(/^-/, ""));
const openKeys = () => state.open.split(" ").filter(Boolean);
const isOpen = (session) => openKeys().includes(session.key);

// The filter

const detailsOf = (session) => (session.details ??= read(`data-${session.rank}`));
const matchesIn = (session) => (terms.length ? detailsOf(session).items.filter((item) => hasAny(wordsOf(item), terms)) : []);

function fits(session) {
  if (!terms.length) return true;
  const { facts: pairs, items } = detailsOf(session);
  session.words ??= folded([session.id, session.title, session.project, session.agent, session.ending, session.ended,
    pairs.map(([, text]) => text), items.map(wordsOf)]);
  return terms.every((term) => session.words.includes(term));
}

/** Highlights the filter's words, in browsers that can do so without touching the text. */
function highlight() {
  if (!CSS.highlights) return;
  const found = new Highlight();
  const pattern = new RegExp(terms.map((term) => term.replace(/[.*+?^${}()|[\]\\]/g, "\\$&")).join("|"), "gi");
  const walker = document.createTreeWalker(byId("rows"), NodeFilter.SHOW_TEXT);
  while (terms.length && walker.nextNode()) {
    const node = walker.currentNode;
    for (const { index, 0: text } of node.data.matchAll(pattern)) {
      found.add(new StaticRange({ startContainer: node, startOffset: index, endContainer: node, endOffset: index + text.length }));
    }
  }
  CSS.highlights.set("found", found);
}

// The list

function rowOf(session) {
  const matches = matchesIn(session);
  const excerpts = matches.filter((item) => item.said).length;
  const counts = [[matches.length - excerpts, "point"], [excerpts, "excerpt"]].filter(([count]) => count);
  const optional = (classes, text, label) => make("td", { class: `${classes}${text ? "" : " empty"}`, "data-label": label }, text || "–");
  session.opener = make("button", { class: "opener", title: session.title, "aria-expanded": "false" }, make("span", "", inline(session.title)));
  const cells = {
    verdict: make("td", "", badge(session.verdict, session.verdict)),
    title: make("td", "title", session.opener,
      make("p", "soft", [severalProjects && session.project, session.reason].filter(Boolean).join(" · ")),
      counts.length && make("p", "matches", `Matches in ${counts.map((pair) => plural(...pair)).join(" and ")}`)),
    risk: make("td", { "data-label": "risk " }, session.risk.toFixed(1), filled("meter", Math.sqrt(session.risk / greatestRisk))),
    ending: make("td", "minor", session.ending),
    date: optional("minor soft", session.ended.slice(0, 10)),
    deleted: optional(`figure ${session.urgent ? "urgent" : "soft"}`, session.deleted, session.days ? "deleted in " : "deletion "),
    cost: optional("figure soft", session.cost),
  };
  const onclick = () => {
    session.opener.focus({ preventScroll: true });
    setOpen(session, !isOpen(session));
  };
  return make("tr", { class: `session ${session.verdict}`, onclick }, headers.map((header) => cells[header.dataset.name]));
}

function drawDetails(session) {
  session.panel?.remove();
  session.opener.setAttribute("aria-expanded", isOpen(session));
  if (!isOpen(session)) return;
  const view = sessionView(session, detailsOf(session), matchesIn(session), terms);
  session.row.after((session.panel = make("tr", "details", make("td", { colspan: headers.length }, view))));
}

function setOpen(session, open) {
  remember({ open: [...openKeys().filter((key) => key !== session.key), ...(open ? [session.key] : [])].join(" ") });
  drawDetails(session);
  highlight();
}

function drawMore() {
  for (const session of shown.slice(drawn, drawn + ROWS_AT_ONCE)) {
    byId("rows").append((session.row = rowOf(session)));
    drawDetails(session);
  }
  drawn += ROWS_AT_ONCE;
  byId("rest").hidden = drawn >= shown.length;
  highlight();
}

function focusRow(index) {
  while (index >= drawn) drawMore();
  shown[index]?.opener.focus();
}

function sorted(some) {
  const [header, descending] = [headerOf(state.sort), state.sort.startsWith("-")];
  for (const each of headers) each.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", descending ? "descending" : "ascending");
  return some.sort((first, second) => {
    const [a, b] = [first[header.dataset.key], second[header.dataset.key]];
    const order = lacks(a) || lacks(b) ? 0 : typeof a === "string" ? collator.compare(a, b) : a - b;
    return lacks(a) - lacks(b) || (descending ? -order : order) || first.rank - second.rank;
  });
}

function draw() {
  terms = folded([state.q]).split(/\s+/).filter(Boolean);
  const fitting = sessions.filter(fits);
  const judged = (verdict) => fitting.filter((session) => ["all", session.verdict].includes(verdict));
  for (const button of byId("verdicts").children) {
    button.setAttribute("aria-pressed", button.value === state.verdict);
    button.lastChild.textContent = number(judged(button.value).length);
  }
  [shown, drawn] = [sorted(judged(state.verdict)), 0];
  byId("rows").replaceChildren();
  drawMore();
  const whole = plural(fitting.length, terms.length ? "matching session" : "session");
  byId("headline").textContent = fitting.length ? `${number(judged("recover").length)} of ${whole} to recover` : "No matching session";
  for (const id of ["bill", "urgency"]) {
    byId(id).replaceChildren(terms.length ? "Without the filter: " : "", ...inline(overview[id]));
    byId(id).hidden = !overview[id];
  }
  byId("count").textContent = `${number(shown.length)} of ${plural(sessions.length, "session")}`;
  byId("nothing").hidden = shown.length > 0;
  table.hidden = !shown.length;
}

function sortBy({ dataset }) {
  const descending = headerOf(state.sort).dataset.name === dataset.name ? state.sort === dataset.name : "descending" in dataset;
  change({ sort: (descending ? "-" : "") + dataset.name });
}

// The keyboard

/** Moves through the sessions and the cards of those that are open. From outside the list, it enters at the top. */
function move(from, step) {
  const stops = [...byId("rows").querySelectorAll(".opener, article")];
  const precedes = (stop) => stop.compareDocumentPosition(from) & Node.DOCUMENT_POSITION_FOLLOWING;
  const own = stops.findIndex((stop) => stop.contains(from));
  const outside = !byId("rows").contains(from) && from !== byId("rest");
  const next = outside ? 0 : own >= 0 ? own + step : stops.filter(precedes).length + Math.min(step, 0);
  if (next < 0) byId("query").focus();
  else if (next < stops.length) stops[next].focus();
  else if (drawn < shown.length) focusRow(drawn);
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const { key, target } = event;
  const inFilter = target === byId("query");
  const here = shown.slice(0, drawn).find((session) => session.row.contains(target) || session.panel?.contains(target));
  const toClose = here ?? shown.slice(0, drawn).find((session) => session.key === openKeys().at(-1));
  if (key === "/" && !inFilter) byId("query").focus();
  else if ((key === "ArrowDown" || key === "ArrowUp") && !event.shiftKey) move(target, key === "ArrowDown" ? 1 : -1);
  else if (key === "Enter" && (inFilter || target === document.body) && shown.length) {
    setOpen(shown[0], true);
    focusRow(0);
  } else if (key === "Enter" && target.matches("article")) target.querySelector("details")?.toggleAttribute("open");
  else if (key === "Escape" && inFilter && state.q) change({ q: (target.value = "") });
  else if (key === "Escape" && toClose) {
    toClose.opener.focus();
    setOpen(toClose, false);
  } else return;
  event.preventDefault();
}

function start() {
  const copies = new Map(); // two files may hold one session
  sessions.forEach((session, rank) => {
    const copy = (copies.get(session.id) ?? 0) + 1;
    copies.set(session.id, copy);
    Object.assign(session, { rank, key: copy > 1 ? `${session.id}.${copy}` : session.id });
  });
  byId("made").textContent = `· ${[!severalProjects && sessions[0].project, overview.made].filter(Boolean).join(" · ")}`;
  const problems = byId("problems");
  problems.hidden = !overview.problems.length;
  problems.firstChild.textContent = `${plural(overview.problems.length, "file")} could not be read`;
  problems.lastChild.append(...overview.problems.map((problem) => make("li", "", problem)));
  byId("verdicts").append(...VERDICTS.map((verdict) =>
    make("button", { class: `button ${verdict}`, value: verdict, onclick: () => change({ verdict }) }, verdict, " ", make("b"))));
  byId("query").oninput = ({ target }) => change({ q: target.value });
  byId("rest").onclick = () => focusRow(drawn);
  for (const header of headers) header.onclick = () => sortBy(header);
  addEventListener("keydown", onKey);
  addEventListener("popstate", arrive);
  arrive();
}

start();
