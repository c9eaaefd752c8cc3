// What stands, by kind, author, file and date.

import { changed, go } from "./address.js";
import { read } from "./api.js";
import { AUTHORS, KINDS, dayName } from "./cards.js";
import { currentCard, pager } from "./list.js";
import { count, elsewhere, empty, heading } from "./parts.js";

/** A file's own name, with its folder if another that is listed has the same. */
function fileName(path, listed = []) {
  const end = (each, parts) => each.split("/").filter(Boolean).slice(-parts).join("/");
  return end(path, listed.some(([other]) => other !== path && end(other, 1) === end(path, 1)) ? 2 : 1);
}

const FILTERS = [
  ["kind", "Kind", (kind) => KINDS[kind] ?? kind],
  ["by", "From", (by) => AUTHORS[by] ?? by],
  ["file", "File", fileName],
  ["date", "Date", dayName],
  ["show", "State", (show) => (show ? "No longer stands" : "Stands")],
];
const PAUSE = 500; // ms of no typing, before the slower search by meaning

function filters(choices, given) {
  const groups = FILTERS.map(([name, title, label]) => {
    const chosen = given[name] ?? "";
    const listed = chosen && !choices[name].some(([value]) => value === chosen) ? [[chosen], ...choices[name]] : choices[name];
    const links = listed.map(([value, number]) =>
      make("a", { href: changed({ [name]: value === chosen ? "" : value }), "aria-current": value === chosen && "true", class: name === "kind" && `dotted ${value}`, title: name === "file" && value },
        make("span", "name", label(value, listed)), " ", number && count(number)));
    const onchange = ({ target }) => go(changed({ file: target.value.trim() }));
    const anyFile = name === "file" && make("input", { id: "any-file", class: "field", "aria-label": "Any file or folder", placeholder: "Any file or folder", onchange });
    return links.length && make("section", "", make("h2", "", title), links, anyFile);
  });
  const active = FILTERS.filter(([name]) => given[name]).map(([name, , label]) => label(given[name]));
  return make("details", { class: "filters", open: matchMedia("(min-width: 56rem)").matches },
    make("summary", "button", active.length ? `Filters: ${active.join(", ")}` : "Filters"),
    make("nav", { "aria-label": "Filters" }, groups));
}

async function addNear(section, given, found, rows, signal) {
  await new Promise((resolve) => setTimeout(resolve, PAUSE));
  try {
    const { cards, notes } = await read("near", given, signal);
    const others = cards.filter((card) => !found.some((each) => each.id === card.id));
    section.replaceChildren(make("h2", "day", "By meaning, and in the conversations"), rows.list(others),
      make("p", "soft", inline([others.length ? "" : "Nothing more.", ...notes].join(" "))));
    if (!signal.aborted && !currentCard()) rows.adopt();
  } catch (error) {
    section.replaceChildren(make("p", "notice", inline(error.message)));
  }
}

export async function stands({ given, rows, signal }) {
  const data = await read("points", given, signal);
  const narrowed = given.q || FILTERS.some(([name]) => given[name]);
  const title = given.show ? "What no longer stands" : "What stands";
  const nothing = narrowed
    ? empty("No point fits", given.q ? "None has all of these words." : "Try fewer filters.")
    : empty("Nothing stands yet", `Points come from a model's reading (\`recover index --model M\`), from \`recover log\`, and from the excerpts that you confirm in the queue. ${elsewhere(data)}`);
  const near = given.q?.trim() && data.page === 1 && make("section", "near", make("p", "soft", "Searching by meaning…"));
  const summary = make("p", "soft", plural(data.total, "point"), narrowed ? [" · ", make("a", { href: "/" }, "Clear the filters")] : data.total && ", latest first");
  const intro = heading(title);
  intro.append(summary);
  return {
    data,
    title,
    node: make("div", "with-filters", intro, filters(data.choices, given),
      make("div", "results", data.total ? rows.list(data.cards, { byDay: true }) : nothing, pager(data), near)),
    settle: () => near && addNear(near, given, data.cards, rows, signal),
  };
}
