// Parts that several views have.

import { changed } from "./address.js";

export const count = (number) => make("span", "count", number.toLocaleString("en"));

export const heading = (title, words) => make("header", "intro", make("h1", "", title), words && make("p", "soft", inline(words)));

export const empty = (title, words) => make("div", "empty", make("h2", "", title), make("p", "soft", inline(words)));

/** For a view that may be empty because the command was run in the wrong place. */
export const elsewhere = ({ folder }) => `This is the memory of \`${folder}\`. For another project, run \`recover review\` in its folder.`;

/** Links that each set one parameter. A choice is [value, name] or [value, name, count]. */
export const tabs = (label, name, chosen, choices) => make("nav", { class: "tabs", "aria-label": label },
  choices.map(([value, text, number]) => make("a", { class: "button", href: changed({ [name]: value }), "aria-current": value === chosen && "true" },
    text, number !== undefined && [" ", count(number)])));

/** Makes a link of the id that starts a line of the brief, so that a wrong line is one step from being put right. */
function withLinks(rendered) {
  for (const { firstChild: start } of rendered.querySelectorAll("li > :last-child")) {
    const [lead, id] = /^\[([0-9a-f]{8})\]/.exec(start?.data ?? "") ?? [];
    if (id) start.replaceWith(make("a", { href: `/point/${id}` }, id), start.data.slice(lead.length));
  }
  return rendered;
}

/** Text that an agent is given: rendered, or exactly as it is, with a button that copies it. */
export function agentText(text, exact) {
  const copy = async ({ target }) => {
    target.textContent = await navigator.clipboard.writeText(text).then(() => "Copied", () => "Not allowed to copy");
  };
  return make("section", "card document",
    make("div", "tools", tabs("Form", "form", exact ? "exact" : "", [["", "Formatted"], ["exact", "Exact text"]]),
      make("span", "soft", `about ${plural(Math.ceil(text.length / 4), "token")}`),
      make("button", { class: "button", type: "button", onclick: copy }, "Copy")),
    exact ? make("pre", "", text) : withLinks(markdown(text.replace(/^<\/?recover-memory>$/gm, ""))));
}
