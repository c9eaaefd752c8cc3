// Confirm, correct, dismiss, link and undo, and the bar that offers them.

import { remember } from "./address.js";
import { send } from "./api.js";
import { askCorrection, askLink, refuse } from "./dialogs.js";
import { currentCard, selectAll, selection, targets } from "./list.js";

const UNDO = "undo"; // in the tab's storage, so that a reload keeps it
const DONE = { confirm: "Confirmed", correct: "Corrected", dismiss: "Dismissed" };
const SETTLED = { confirm: "Retired", dismiss: "Kept" };
const SHOWN_FOR = 6000;
let fading;

const undoable = () => JSON.parse(sessionStorage.getItem(UNDO) ?? "[]");
const keep = (changes) => sessionStorage.setItem(UNDO, JSON.stringify(changes));

export const isBusy = () => byId("view").hasAttribute("aria-busy");

export function say(text, failed = false) {
  clearTimeout(fading);
  byId("status").replaceChildren(...inline(text));
  byId("status").className = failed ? "failed" : "";
  if (!failed) fading = setTimeout(() => byId("status").replaceChildren(), SHOWN_FOR);
}

/** No key changes anything until the view is drawn again, so none acts on a card that has not been seen. */
async function attempt(work) {
  byId("view").setAttribute("aria-busy", "true");
  try {
    await work();
  } catch (error) {
    if (byId("dialog").open) {
      refuse(error.message);
      return byId("view").removeAttribute("aria-busy");
    }
    say(error.message, true);
  }
  dispatchEvent(new Event("changed"));
}

const areDisputes = (cards) => cards.length > 0 && cards.every((card) => card.grade === "link" && card.disputed);

function summarise({ action, relation }, cards, done) {
  if (action === "link") return relation === "repeats" ? `Made ${plural(done, "link")}` : `Made ${plural(done, "link")}, which ${done > 1 ? "retire points" : "retires a point"}`;
  if (areDisputes(cards)) return `${SETTLED[action]} ${done > 1 ? `${done} of your rules` : "your rule"}`;
  return `${DONE[action]} ${plural(done, cards.every((card) => card.grade === cards[0].grade) ? cards[0].grade : "item")}`;
}

/** A form stays open until something was saved, so that a failure loses no typing. */
const apply = (cards, steps) => isBusy() || attempt(async () => {
  const at = currentCard()?.id;
  const { done, lines, problems } = await send("change", { steps });
  const failure = problems.length ? `${problems.length > 1 ? `${problems.length} failed. The first: ` : ""}${problems[0]}` : "";
  if (!done) throw new Error(failure);
  byId("dialog").close();
  selectAll(false);
  const summary = summarise(steps[0], cards, done);
  if (lines.length) keep([...undoable(), { lines, summary, at }]);
  say(`${summary}. ${failure}`.trim(), Boolean(failure));
});

const review = (action) => (cards) => apply(cards, cards.map(({ id }) => ({ action, id })));
const throughForm = (ask) => (cards) => ask(cards, (steps) => apply(cards, steps));

export const dismissLink = (link) => review("dismiss")([{ ...link, grade: "link" }]);

function undo() {
  const changes = undoable();
  const last = changes.pop();
  if (!last) return say("There is nothing to undo.");
  return attempt(async () => {
    await send("undo", { lines: last.lines }).catch((error) => {
      if (error.cause === 404) keep(changes); // it was forgotten, and must not bar the way to earlier ones
      throw error;
    });
    keep(changes);
    remember({ cursor: { ...history.state?.cursor, wanted: last.at } });
    say(`Undone: ${last.summary.toLowerCase()}.`);
  });
}

const stated = (card) => card.where && "The repository states this. Change it there, or link a later point to it.";
const ACTIONS = {
  c: { name: "Confirm", inDispute: "Retire my rule", run: review("confirm"), refusal: stated },
  e: {
    name: "Correct",
    run: throughForm(askCorrection),
    refusal: (card) => (card.grade === "link" ? "A link has no wording. Dismiss it, and make another." : stated(card)),
  },
  d: { name: "Dismiss", inDispute: "Keep my rule", run: review("dismiss"), refusal: stated },
  l: {
    name: "Link",
    run: throughForm(askLink),
    refusal: (card) => (card.grade === "link" ? "Only points are linked. Open one of its sides."
      : (card.grade === "excerpt" || card.pending || card.review === "dismissed") && "Only points are linked. Confirm this first."),
  },
};

export function act(key) {
  if (isBusy()) return;
  if (key === "u") return undo();
  const cards = targets();
  const refusal = cards.map(ACTIONS[key].refusal).find(Boolean);
  if (refusal) say(refusal);
  else if (cards.length) ACTIONS[key].run(cards);
}

const button = (key) => make("button", { class: "button", type: "button", "aria-keyshortcuts": key, onclick: () => act(key) },
  make("span"), make("kbd", { "aria-hidden": "true" }, key));
const buttons = Object.fromEntries([...Object.keys(ACTIONS), "u"].map((key) => [key, button(key)]));
const selected = make("b", "selected");
byId("actions").append(selected, ...Object.values(buttons));

export function showActions() {
  const [cards, last] = [targets(), undoable().at(-1)];
  for (const [key, action] of Object.entries(ACTIONS)) {
    buttons[key].firstChild.textContent = (areDisputes(cards) && action.inDispute) || action.name;
    buttons[key].hidden = !cards.length || cards.some(action.refusal);
  }
  Object.assign(buttons.u, { hidden: !last, title: last?.summary ?? "" });
  buttons.u.firstChild.textContent = "Undo";
  selected.textContent = `${selection().length} selected`;
  selected.hidden = !selection().length;
  byId("actions").hidden = Object.values(buttons).every((each) => each.hidden);
}
