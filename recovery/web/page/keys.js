// What each key does.

import { act } from "./actions.js";
import { go } from "./address.js";
import { addressOf } from "./cards.js";
import { showKeys } from "./dialogs.js";
import { currentCard, focusCurrent, hasList, move, select, selectAll, selection } from "./list.js";

const follow = (selector) => document.querySelector(selector)?.click();
const open = () => hasList() && currentCard() && go(addressOf(currentCard()));

function step(by, { shiftKey }) {
  if (!hasList()) return document.querySelector(".conversation")?.scrollBy(0, by * 80);
  if (shiftKey) select(true);
  move(by);
  if (shiftKey) select(true);
}

/** The tabs of this view: the parts of the queue or of a session, the verdicts, or a point's quotes. */
function changeTab({ key }) {
  const next = document.querySelector("main .tabs")?.querySelector("[aria-current]")?.[key === "ArrowRight" ? "nextElementSibling" : "previousElementSibling"];
  if (next) go(next.href, { replace: true });
}

function leave() {
  if (selection().length) selectAll(false);
  else if (/^\/(point|session)\//.test(location.pathname)) history.state?.inner ? history.back() : go("/");
}

// The names to show, what they do, the keys, and the action.
const KEYS = [
  [["j", "↓"], "Next", ["j", "J", "ArrowDown"], (event) => step(1, event)],
  [["k", "↑"], "Previous", ["k", "K", "ArrowUp"], (event) => step(-1, event)],
  [["←", "→"], "The tab to the left or right", ["ArrowLeft", "ArrowRight"], changeTab],
  [["Enter"], "Open", ["Enter"], open],
  [["x"], "Select. Shift with a move selects as it goes", ["x"], () => select()],
  [["a"], "Select the whole page, or nothing", ["a"], () => selectAll(!selection().length)],
  ...[["c", "Confirm"], ["e", "Correct"], ["d", "Dismiss"], ["l", "Link"], ["u", "Undo"]]
    .map(([key, name]) => [[key], name, [key], ({ repeat }) => repeat || act(key)]),
  [["n", "p"], "Next page, previous page", ["n", "p"], ({ key }) => follow(`a[rel=${key === "n" ? "next" : "prev"}]`)],
  [["/"], "Search", ["/"], () => (byId("query").focus(), byId("query").select())],
  [["1", "2", "3", "4"], "What stands, queue, sessions, brief", ["1", "2", "3", "4"], ({ key }) => follow(`#top nav a:nth-child(${key})`)],
  [["Esc"], "Clear the selection, or go back", ["Escape"], leave],
  [["?"], "This list", ["?"], () => help()],
];

export const help = () => showKeys(KEYS);

export function onKey(event) {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || byId("dialog").open) return;
  if (target === byId("query") && ["Enter", "ArrowDown", "Escape"].includes(key)) {
    event.preventDefault();
    return focusCurrent();
  }
  const isNative = target.matches("input:not([type=checkbox]), textarea, select")
    || (key === "Enter" && target.matches("a, button, summary"))
    || (["ArrowUp", "ArrowDown"].includes(key) && !hasList())
    || (["ArrowLeft", "ArrowRight"].includes(key) && target.scrollWidth > target.clientWidth);
  const binding = !isNative && KEYS.find(([, , keys]) => keys.includes(key));
  if (!binding) return;
  event.preventDefault();
  binding[3](event);
}
