// The sessions with their verdicts, one session, and the brief.

import { read } from "./api.js";
import { capital, short } from "./cards.js";
import { conversation } from "./conversation.js";
import { pager } from "./list.js";
import { agentText, elsewhere, empty, heading, tabs } from "./parts.js";

const VERDICTS = ["recover", "unsure", "discard"];

export async function sessions({ given, rows, signal }) {
  const data = await read("sessions", given, signal);
  const verdicts = VERDICTS.map((verdict) => [verdict, capital(verdict), data.counts[verdict] ?? 0]);
  const all = verdicts.reduce((sum, [, , number]) => sum + number, 0);
  const nothing = given.q || all ? empty("No session fits", "Try fewer words, or another verdict.") : empty("No session is stored", `\`recover index\` stores this project's sessions. ${elsewhere(data)}`);
  return {
    data,
    title: "Sessions",
    node: make("div", "narrow", heading("Sessions"), tabs("Verdicts", "verdict", given.verdict ?? "", [["", "All", all], ...verdicts]),
      data.total ? rows.list(data.cards, { byDay: true }) : nothing, pager(data)),
  };
}

export async function session({ id, given, rows, signal }) {
  const data = await read(`session/${id}`, given, signal);
  const tab = ["handoff", "conversation"].includes(given.tab) ? given.tab : "";
  const talk = tab === "conversation" && (await conversation(data.id, { signal }));
  const content = {
    "": () => (data.total ? [make("h2", "unseen", "Points and excerpts"), rows.list(data.cards), pager(data)] : empty("No points", "Nothing in this session was found worth keeping.")),
    handoff: () => agentText(data.handoff, given.form === "exact"),
    conversation: () => make("section", "talk card", talk.node),
  }[tab]();
  return {
    data,
    title: data.title,
    node: make("div", "narrow",
      make("header", "intro stacked", make("p", "meta", badge(data.verdict, capital(data.verdict)), make("span", "", capital(data.reason))),
        make("h1", "", inline(data.title)), facts(data.facts), command(`recover resume ${short(data.id)}`)),
      tabs("Parts of the session", "tab", tab, [["", "Points and excerpts", data.total], ["handoff", "Handoff"], ["conversation", "Conversation"]]),
      content),
    settle: talk?.settle,
  };
}

export async function brief({ given, signal }) {
  const data = await read("brief", given, signal);
  return {
    data,
    title: "Brief",
    node: make("div", "narrow", heading("Brief", "What the next agent is told as it starts: `recover boot`, as of now."), agentText(data.text, given.form === "exact")),
  };
}
