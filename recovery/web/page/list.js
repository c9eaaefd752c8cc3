// The cards of the view on screen: which one the keys act on, and which are selected.

import { changed, remember } from "./address.js";
import { dayName, drawCard } from "./cards.js";

const EDGE = 60; // px of a card that must show
let rows = [];
let current = null;

const announce = () => dispatchEvent(new Event("chosen"));
const isChangeable = (card) => !["session", "passage"].includes(card.grade);

export const currentCard = () => current?.card;
export const selection = () => rows.filter((row) => row.box?.checked).map((row) => row.card);
export const hasList = () => rows.some((row) => row.listed);

/** What a change applies to: the selection, or else the current card. */
export const targets = () => (selection().length ? selection() : [current?.card].filter((card) => card && isChangeable(card)));

function setCurrent(row) {
  if (row === current || !rows.includes(row)) return;
  current?.node.classList.remove("current");
  current = row;
  row.node.classList.add("current");
  announce();
}

/** Makes the rows of one view. They take the keys only once they are `adopt`ed, since a slow answer may come too late. */
export class Rows {
  own = [];

  /** The one card that a view is about. */
  subject(card) {
    const node = drawCard(card, { alone: true });
    this.own.push({ card, node });
    return node;
  }

  /** `byDay` puts a heading before each day's cards. */
  list(cards, options = {}) {
    return make("div", "list", cards.map((card, index) => {
      const row = { card, node: drawCard(card, options), listed: true };
      row.node.tabIndex = -1;
      row.node.addEventListener("focusin", () => setCurrent(row));
      if (isChangeable(card)) {
        row.box = make("input", { type: "checkbox", "aria-label": "Select", onchange: announce });
        row.node.prepend(make("label", "pick", row.box));
      }
      this.own.push(row);
      return [options.byDay && card.date !== cards[index - 1]?.date && make("h2", "day", dayName(card.date)), row.node];
    }));
  }

  /** Restores the selection, and goes to the card that is `wanted`, or was current, or has taken its place. */
  adopt({ wanted, id, index = 0, selected = [] } = {}) {
    [rows, current] = [this.own, null];
    for (const row of rows) if (row.box) row.box.checked = selected.includes(row.card.id);
    const named = (key) => rows.find((row) => row.card.id === key);
    setCurrent(named(wanted) ?? named(id) ?? rows[Math.min(index, rows.length - 1)]);
    announce();
  }
}

export const rememberCurrent = () => remember({
  cursor: current ? { id: current.card.id, index: rows.indexOf(current), selected: selection().map((card) => card.id) } : undefined,
});

export function focusCurrent(options = {}) {
  (current?.listed ? current.node : byId("view")).focus({ preventScroll: true });
  if (current?.listed && !options.preventScroll) current.node.scrollIntoView({ block: "nearest" });
}

/** Keeps the current card in sight, so that a key or a button never changes one that was scrolled away. */
export function followScroll() {
  const [top, bottom] = [Math.max(byId("top").getBoundingClientRect().bottom, 0) + EDGE, innerHeight - EDGE];
  const inSight = ({ node }) => {
    const box = node.getBoundingClientRect();
    return box.bottom > top && box.top < bottom;
  };
  if (!current?.listed || inSight(current)) return;
  const hadFocus = current.node.contains(document.activeElement);
  setCurrent(current.node.getBoundingClientRect().top < top ? rows.find(inSight) : rows.findLast(inSight));
  if (hadFocus) focusCurrent({ preventScroll: true });
}

export function move(step) {
  setCurrent(current ? rows[rows.indexOf(current) + step] : rows[0]);
  focusCurrent();
}

export function select(checked = !current?.box?.checked) {
  if (current?.box) current.box.checked = checked;
  announce();
}

export function selectAll(checked) {
  for (const row of rows) if (row.box) row.box.checked = checked;
  announce();
}

export function pager({ page, pages }) {
  const to = (number, rel, text) => (number >= 1 && number <= pages
    ? make("a", { class: "button", rel, href: changed({ page: number > 1 ? number : "" }) }, text) : make("span"));
  return pages > 1 && make("nav", { class: "pager", "aria-label": "Pages" },
    to(page - 1, "prev", "← Previous"), make("span", "soft", `Page ${page} of ${pages.toLocaleString("en")}`), to(page + 1, "next", "Next →"));
}
