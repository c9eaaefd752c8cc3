// What needs a person.

import { read } from "./api.js";
import { pager } from "./list.js";
import { empty, heading, tabs } from "./parts.js";

const PARTS = {
  disputes: ["Disputes", "Something was said against a rule of yours. The rule stays until you retire it."],
  links: ["New links", "A model made these, and they are in force. Dismiss one that is wrong, and the earlier point stands again."],
  decisions: ["Agent's decisions", "An agent chose these. One that you confirm becomes your rule, which only you can retire."],
  excerpts: ["Excerpts", "Words that may hold a point, and that the workspace does not have. Confirm makes a point of them, or in an exchange, of those that are marked. Correct lets you word it yourself."],
};

export function showWaiting(counts) {
  const total = Object.values(counts).reduce((sum, each) => sum + each);
  byId("waiting").textContent = total.toLocaleString("en");
  byId("waiting").hidden = !total;
}

export async function queue({ given, rows, signal }) {
  const data = await read("queue", given, signal);
  const [name, explanation] = PARTS[data.part];
  const others = Object.values(data.counts).some(Boolean);
  showWaiting(data.counts);
  // Else the keys would go on into another part once this one is empty.
  if (!given.part) history.replaceState(history.state, "", `/queue?${new URLSearchParams({ ...given, part: data.part })}`);
  return {
    data,
    title: `${name} · Queue`,
    node: make("div", "narrow", heading("Queue"),
      tabs("Parts of the queue", "part", data.part, Object.entries(PARTS).map(([part, [text]]) => [part, text, data.counts[part]])),
      data.total
        ? [make("h2", "explanation soft", explanation), rows.list(data.cards, { quoted: true }), pager(data)]
        : empty("All clear", others ? "Nothing waits here. Another part of the queue has more: ← and → go there." : "Nothing needs you.")),
  };
}
