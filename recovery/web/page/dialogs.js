// The forms for a correction and for a link, and the list of keys. A form gives its steps to `save`, which closes it.

import { read } from "./api.js";
import { KINDS, RELATIONS, kindBadge, origin } from "./cards.js";

const SESSION_KINDS = ["decision", "constraint", "ruled_out", "open_question"];
const CANDIDATES = 6;

function ask(title, content, submitText, submit) {
  const dialog = byId("dialog");
  const onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  const onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || !event.target.matches("textarea, input")) return;
    event.preventDefault();
    form.requestSubmit();
  };
  const form = make("form", { onsubmit, onkeydown }, make("h2", { id: "dialog-title" }, title), content,
    make("div", "buttons", make("p", { id: "refusal", class: "failed", role: "alert" }),
      make("button", { class: "button", type: "button", onclick: () => dialog.close() }, submitText ? "Cancel" : "Close"),
      submitText && make("button", "button primary", submitText)));
  dialog.replaceChildren(form);
  dialog.showModal();
}

/** Says in the open form why it was not saved. */
export const refuse = (reason) => byId("refusal").replaceChildren(...inline(reason));

const labelled = (text, field) => make("label", "labelled", make("span", "", text), field);

export function askCorrection(cards, save) {
  const forms = cards.map((card) => {
    const before = card.draft ?? card;
    const kinds = card.session ? SESSION_KINDS : Object.keys(KINDS);
    const statement = make("textarea", { class: "field", rows: 3, required: true }, before.statement);
    const why = make("textarea", { class: "field", rows: 2 }, before.why);
    const kind = make("select", "field", kinds.map((each) => make("option", { value: each, selected: each === before.kind }, KINDS[each])));
    statement.setSelectionRange(statement.value.length, statement.value.length);
    return {
      node: make("div", "correction", labelled("Statement", statement), labelled("Why", why), labelled("Kind", kind)),
      step: () => ({ action: "correct", id: card.id, statement: statement.value, why: why.value, kind: kind.value }),
    };
  });
  const title = cards.length > 1 ? `Correct ${cards.length} points` : "Put it in your own words";
  ask(title, forms.map((form) => form.node), "Save", () => save(forms.map((form) => form.step())));
}

/** One point is linked with another that is searched for. Of a selection, one is linked with each of the rest. */
export function askLink(cards, save) {
  const timeOf = (card) => card.time ?? card.date;
  const latestFirst = cards.toSorted((a, b) => timeOf(b).localeCompare(timeOf(a)));
  let [candidates, swapped, searching] = [[], false, new AbortController()];
  const relation = make("select", { class: "field", onchange: preview }, Object.entries(RELATIONS).map(([value, text]) => make("option", { value }, text)));
  const choices = make("div", { class: "choices", role: "radiogroup", "aria-label": "The other point" });
  const [laterSide, earlierSide] = [make("div", "pane"), make("div", "pane")];
  const outcome = make("p", "outcome soft");

  function sides() {
    const other = candidates[choices.querySelector(":checked")?.value];
    const rest = cards.filter((card) => card.id !== other?.id);
    const pair = [other ? [other] : [], rest];
    const isEarlier = other && cards.length === 1 && timeOf(other) < timeOf(cards[0]);
    return Boolean(isEarlier) === swapped ? pair : pair.reverse();
  }
  function preview() {
    sides().forEach((side, index) => [laterSide, earlierSide][index].replaceChildren(
      ...(side.length ? side.map((card) => make("p", "", inline(card.statement))) : [make("p", "soft", "Search for the other point, and choose it.")])));
    outcome.textContent = relation.value === "repeats" ? "They will count as one point." : "What is in the lower box will no longer stand.";
  }
  function offer(found, problem) {
    candidates = found;
    choices.replaceChildren(...found.map((card, index) => make("label", "choice",
      make("input", { type: "radio", name: "other", value: index, checked: index === 0, onchange: preview }),
      make("span", "", make("span", "meta", kindBadge(card.kind), origin(card)), inline(card.statement)))));
    if (problem) choices.append(make("p", "soft", inline(problem)));
    preview();
  }
  async function search() {
    searching.abort();
    searching = new AbortController();
    if (!query.value.trim()) return offer(cards.length > 1 ? latestFirst : []);
    candidates = []; // Enter must not take what an earlier search found
    try {
      const found = (await read("points", { q: query.value }, searching.signal)).cards;
      const others = found.filter((card) => cards.length > 1 || card.id !== cards[0].id).slice(0, CANDIDATES);
      offer(others, !others.length && "No point fits.");
    } catch (error) {
      if (error.name !== "AbortError") offer([], error.message);
    }
  }
  function chooseByArrow(event) {
    const side = { ArrowDown: "nextElementSibling", ArrowUp: "previousElementSibling" }[event.key];
    if (!side) return;
    event.preventDefault();
    const next = choices.querySelector(".choice:has(:checked)")?.[side];
    if (!next) return;
    next.control.checked = true;
    preview();
    next.scrollIntoView({ block: "nearest" });
  }
  const query = make("input", { class: "field", type: "search", autocomplete: "off", oninput: search, onkeydown: chooseByArrow });
  const swap = () => {
    swapped = !swapped;
    preview();
  };
  search();
  const content = [labelled("Find the other point, by its words or id", query), choices,
    make("div", "sentence", laterSide, make("p", "verb", labelled("Relation", relation), make("button", { class: "button", type: "button", onclick: swap }, "Swap sides")), earlierSide, outcome)];
  ask(cards.length > 1 ? `Link ${cards.length} points` : "Link two points", content, "Link", () => {
    const [laters, earliers] = sides();
    const steps = laters.flatMap((later) => earliers.map((earlier) => ({ action: "link", id: later.id, relation: relation.value, earlier: earlier.id })));
    if (steps.length) save(steps);
    else query.focus();
  });
}

export const showKeys = (keys) => ask("Keys", make("dl", "keys",
  keys.map(([names, meaning]) => [make("dt", "", names.map((name) => make("kbd", "", name))), make("dd", "", meaning)])));
