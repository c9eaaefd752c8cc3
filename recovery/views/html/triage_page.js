"use strict";

const FIRST_ITEMS = 8;
const ROWS_AT_ONCE = 100; // laying out a thousand would slow every sort and keystroke
const byId = (id) => document.getElementById(id);
const read = (id) => JSON.parse(byId(id).textContent);
const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

// The only way that data enters the page: `append` takes a string as text, never as markup.
function make(tag, classes, ...children) {
  const node = document.createElement(tag);
  if (classes) node.className = classes;
  node.append(...children.filter(Boolean));
  return node;
}

function filled(classes, share) {
  const node = make("div", classes);
  node.style.setProperty("--share", `${100 * share}%`);
  return node;
}

const definitions = (pairs) => make("dl", "", ...pairs.flatMap(([term, text]) => [make("dt", "", term), make("dd", "", ...withCode(text))]));
const withCode = (text) => text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? make("code", "", part) : part));

// One session

function itemCard(item) {
  const quotes = item.quotes.map(({ source, parts: [before, quote, after] }) =>
    make("figure", "", make("figcaption", "soft", `Transcript, ${source}`), make("blockquote", "soft", before, make("mark", "", quote), after)));
  const workspace = make("figure", `pane workspace ${item.atRisk ? "recover" : "discard"}`,
    make("figcaption", "", item.standing), item.passage && make("blockquote", "", item.passage));
  const head = item.said.length
    ? [make("p", "eyebrow", item.kind, item.date && ` · ${item.date}`), definitions(item.said)]
    : [make("p", "eyebrow", make("b", "kind", item.kind), ` · by the ${item.by}`),
      make("h3", "", ...withCode(item.statement)), item.reasons.length && definitions(item.reasons)];
  const card = make("article", item.said.length ? "excerpt" : "", ...head,
    make("div", "pair", make("div", "pane", ...quotes), workspace));
  card.tabIndex = -1;
  return card;
}

function itemList(title, items) {
  const section = make("section", "", make("h2", "", `${title} (${items.length})`));
  const more = make("button", "more", `Show ${items.length - FIRST_ITEMS} more`);
  const show = (some) => section.append(...some.map((item) => (item.card = itemCard(item))));
  const reveal = (item) => {
    if (!item.card) {
      more.remove();
      show(items.slice(FIRST_ITEMS));
    }
    item.card.focus();
  };
  for (const item of items) item.reveal = () => reveal(item);
  show(items.slice(0, FIRST_ITEMS));
  if (items.length > FIRST_ITEMS) section.append(more);
  more.onclick = () => reveal(items[FIRST_ITEMS]);
  return section;
}

function timeline(session, { stretches, items }) {
  const most = Math.max(1, ...stretches.map((stretch) => stretch.words));
  const columns = stretches.map((stretch, index) => {
    const column = make("div", "stretch", filled("bar", Math.sqrt(stretch.words / most)));
    column.title = `From line ${stretch.line}: ${plural(stretch.words, "word")}`;
    const here = items.filter((item) => item.stretch === index);
    const item = here.find((each) => each.atRisk) ?? here[0];
    if (item) {
      const dot = make("button", item.atRisk ? "dot" : "dot kept");
      dot.title = `${item.kind}: ${item.statement}${here.length > 1 ? ` (and ${here.length - 1} more)` : ""}`;
      dot.onclick = item.reveal;
      column.append(dot);
    }
    if (stretch.failed) {
      column.append(make("span", "failure", "×"));
      column.title += `; ${plural(stretch.failed, "failed call")}: ${stretch.failure}`;
    }
    return column;
  });
  const failed = stretches.reduce((sum, stretch) => sum + stretch.failed, 0);
  const densest = stretches.find((stretch) => stretch.words === most);
  const key = (classes, text, sign) => make("span", "", make("i", classes, sign), text);
  const tone = { "cut off": "recover", waiting: "unsure", finished: "discard" }[session.ending];
  return make("figure", `timeline ${tone}`,
    make("div", "plot", ...columns),
    make("div", "axis soft", make("span", "", "start"), make("b", "", `${session.ending} here`)),
    make("figcaption", "legend soft",
      key("bar", densest ? `reasoning, densest from line ${densest.line}` : "no reasoning"),
      key("dot", "at risk"), key("dot kept", "written down"), key("failure", plural(failed, "failed call"), "×")));
}

function detailsRow(session) {
  const details = read(`data-${session.rank}`);
  const atRisk = details.items.filter((item) => item.atRisk);
  const lists = [
    ["At risk", atRisk.filter((item) => !item.said.length)],
    ["Worth a look", atRisk.filter((item) => item.said.length).sort((a, b) => a.stretch - b.stretch || a.line - b.line)],
    ["Already written down", details.items.filter((item) => !item.atRisk)]]
    .map(([title, items]) => items.length && itemList(title, items));
  const cell = make("td", "",
    definitions([["Verdict", session.reason], ...details.facts]),
    make("h2", "", "Timeline"), timeline(session, details), ...lists);
  cell.colSpan = shownColumns();
  return make("tr", "details", cell);
}

// The list

const overview = read("overview");
const sessions = overview.sessions;
const headers = [...document.querySelectorAll("th")];
const greatestRisk = sessions.reduce((most, session) => Math.max(most, session.risk), 1);
const shownColumns = () => headers.filter((header) => header.offsetParent).length;
const isOpen = (session) => session.opener.ariaExpanded === "true";
const collator = new Intl.Collator();
let verdict = "all";
let shown = [];
let drawn = 0;

function setOpen(session, open) {
  session.opener.ariaExpanded = String(open);
  if (open) session.row.after((session.details ??= detailsRow(session)));
  else session.details?.remove();
}

function addRow(session, rank) {
  const about = [session.id, session.project, session.reason].filter(Boolean).join(" · ");
  session.rank = rank;
  session.haystack = [session.title, about, session.agent, session.ending, session.ended].join(" ").toLowerCase();
  session.opener = make("button", "", ...withCode(session.title));
  session.opener.ariaExpanded = "false";
  session.opener.title = session.title;
  session.row = make("tr", `session ${session.verdict}`,
    make("td", "", make("span", "badge", session.verdict)),
    make("td", "", session.opener, make("p", "soft", about)),
    make("td", "", session.risk.toFixed(1), filled("meter", Math.sqrt(session.risk / greatestRisk))),
    make("td", "minor", session.ending),
    make("td", "minor soft", session.ended.slice(0, 10) || "–"),
    make("td", `figure ${session.urgent ? "urgent" : "soft"}`, session.deleted || "–"),
    make("td", "figure minor soft", session.cost || "–"));
  session.row.onclick = () => setOpen(session, !isOpen(session));
}

function drawMore() {
  for (const session of shown.slice(drawn, drawn + ROWS_AT_ONCE)) {
    byId("rows").append(session.row, ...(isOpen(session) ? [session.details] : []));
  }
  drawn += ROWS_AT_ONCE;
  byId("rest").hidden = drawn >= shown.length;
}

function focusRow(index) {
  if (index >= drawn) drawMore();
  shown[index]?.opener.focus();
}

function filter() {
  const terms = byId("query").value.toLowerCase().split(/\s+/);
  shown = sessions.filter((session) => ["all", session.verdict].includes(verdict) && terms.every((term) => session.haystack.includes(term)));
  byId("rows").replaceChildren();
  drawn = 0;
  drawMore();
  byId("count").textContent = `${shown.length.toLocaleString("en")} of ${plural(sessions.length, "session")}`;
  byId("nothing").hidden = shown.length > 0;
}

function sortBy(header) {
  const descending = header.ariaSort ? header.ariaSort === "ascending" : "descending" in header.dataset;
  for (const each of headers) each.removeAttribute("aria-sort");
  header.ariaSort = descending ? "descending" : "ascending";
  const lacks = (value) => value === null || value === "";
  sessions.sort((first, second) => {
    const [a, b] = [first[header.dataset.key], second[header.dataset.key]];
    const order = lacks(a) || lacks(b) ? 0 : typeof a === "string" ? collator.compare(a, b) : a - b;
    return lacks(a) - lacks(b) || (descending ? -order : order) || first.rank - second.rank;
  });
  filter();
}

function verdictButton(name) {
  const count = sessions.filter((session) => ["all", session.verdict].includes(name)).length;
  const button = make("button", name, name, make("b", "", count.toLocaleString("en")));
  button.ariaPressed = String(name === verdict);
  button.onclick = () => {
    verdict = name;
    for (const each of byId("verdicts").children) each.ariaPressed = String(each === button);
    filter();
  };
  return button;
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const typing = event.target === byId("query");
  const at = shown.findIndex((session) => session.row.contains(event.target) || session.details?.contains(event.target));
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.key === "/" && !typing) byId("query").focus();
  else if (step && (typing || event.target === shown[at]?.opener)) focusRow(at + step);
  else if (event.key === "Escape" && at >= 0) {
    shown[at].opener.focus();
    setOpen(shown[at], false);
  } else return;
  event.preventDefault();
}

function showHeader() {
  const worth = sessions.filter((session) => session.verdict === "recover").length;
  byId("made").textContent = `· ${overview.made}`;
  byId("headline").textContent = `${worth.toLocaleString("en")} of ${plural(sessions.length, "session")} to recover`;
  byId("bill").textContent = overview.bill;
  byId("urgency").append(...withCode(overview.urgency));
  byId("urgency").hidden = !overview.urgency;
  const problems = byId("problems");
  problems.hidden = !overview.problems.length;
  problems.firstChild.textContent = `${plural(overview.problems.length, "file")} could not be read`;
  problems.lastChild.append(...overview.problems.map((problem) => make("li", "", problem)));
}

showHeader();
sessions.forEach(addRow);
byId("verdicts").append(...["all", "recover", "unsure", "discard"].map(verdictButton));
byId("query").oninput = filter;
byId("rest").onclick = () => focusRow(drawn);
for (const header of headers) header.onclick = () => sortBy(header);
addEventListener("keydown", onKey);
addEventListener("resize", () => {
  for (const session of sessions) if (session.details) session.details.firstChild.colSpan = shownColumns();
});
sortBy(headers[0]);
if (sessions.length === 1) setOpen(sessions[0], true);
