// Draws the view that the address names. Each drawing asks the server anew.

import { dismissLink, isBusy, say, showActions } from "./actions.js";
import { changed, go, params, remember } from "./address.js";
import { enter, isStale, read } from "./api.js";
import { help, onKey } from "./keys.js";
import { Rows, focusCurrent, followScroll, rememberCurrent } from "./list.js";
import { point } from "./view-point.js";
import { queue, showWaiting } from "./view-queue.js";
import { brief, session, sessions } from "./view-sessions.js";
import { stands } from "./view-stands.js";

const VIEWS = { "": stands, queue, sessions, brief, point, session };
const TYPING_PAUSE = 120;
const [main, query] = [byId("view"), byId("query")];
let drawing = new AbortController();
let typing;
let shown; // what the view on screen was drawn from

const failure = (error) => ({
  title: "This cannot be shown",
  node: make("div", { class: "empty", role: "alert" }, make("h1", "", "This cannot be shown"), make("p", "", inline(error.message))),
});

async function draw({ scroll = history.state?.scroll ?? 0, problem, toCurrent = false } = {}) {
  drawing.abort();
  const { signal } = (drawing = new AbortController());
  const [, name, id] = location.pathname.split("/");
  const [given, rows] = [params(), new Rows()];
  main.setAttribute("aria-busy", "true");
  const view = problem ? failure(problem) : await VIEWS[name]({ id, given, rows, signal, dismissLink }).catch(failure);
  if (signal.aborted) return;

  shown = view.data;
  const { project = byId("project").textContent, caveat } = shown ?? {};
  document.title = `${view.title} · ${project}`;
  byId("project").textContent = project;
  for (const link of document.querySelectorAll("#top nav a")) link.ariaCurrent = link.pathname === location.pathname ? "page" : null;
  query.placeholder = name === "sessions" ? "Search the sessions" : "Search what stands";
  main.replaceChildren(...(caveat ? [make("p", "notice", inline(caveat))] : []), view.node);
  rows.adopt(history.state?.cursor);
  scrollTo(0, scroll);
  if (document.activeElement !== query) {
    query.value = given.q ?? "";
    focusCurrent({ preventScroll: !toCurrent });
  }
  view.settle?.();
  main.removeAttribute("aria-busy");
}

/** The count beside "Queue". If it fails, so has the view, which says why. */
const countWaiting = () => location.pathname === "/queue" || read("queue").then(({ counts }) => showWaiting(counts), () => {});

/** A change moves the cards, and the next key must act on one that is in sight. */
const redraw = () => draw({ scroll: scrollY, toCurrent: true }).then(countWaiting);

/** A command or an agent may have written while the reader was in another window. */
async function catchUp() {
  const before = shown;
  const isIdle = () => shown === before && !isBusy() && !byId("dialog").open;
  if (!before || !isIdle()) return;
  const stale = await isStale(before).catch((error) => say(error.message, true));
  if (stale && isIdle()) redraw();
  else countWaiting();
}

function search() {
  const isHere = ["/", "/sessions"].includes(location.pathname);
  const address = isHere ? changed({ q: query.value }) : `/?${new URLSearchParams({ q: query.value })}`;
  go(address, { replace: isHere && Boolean(params().q) }); // Back leaves the search, not each letter
}

function followLink(event) {
  const link = event.target.closest("a");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  query.blur();
  go(link.href, { replace: link.href === location.href });
}

async function start() {
  say("");
  const problem = await enter().catch((error) => error);
  await draw({ problem });
  if (!problem) countWaiting();
}

history.scrollRestoration = "manual";
addEventListener("moved", () => draw());
addEventListener("changed", redraw);
addEventListener("focus", catchUp);
addEventListener("chosen", () => (rememberCurrent(), showActions()));
addEventListener("popstate", () => {
  clearTimeout(typing);
  query.blur();
  if (location.hash) start(); // the printed address was pasted into an open tab
  else draw();
});
addEventListener("beforeunload", () => remember({ scroll: scrollY }));
addEventListener("scroll", followScroll);
addEventListener("keydown", onKey);
addEventListener("click", followLink);
byId("help").addEventListener("click", help);
query.addEventListener("input", () => {
  clearTimeout(typing);
  drawing.abort();
  main.setAttribute("aria-busy", "true");
  typing = setTimeout(search, TYPING_PAUSE);
});
start();
