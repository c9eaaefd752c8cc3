// One point in its conversation, beside what the workspace says and its history.

import { go } from "./address.js";
import { read } from "./api.js";
import { FATES, RELATIONS, addressOf, capital, dayName, short } from "./cards.js";
import { conversation } from "./conversation.js";
import { empty, tabs } from "./parts.js";

function workspace({ card, filesSince }) {
  const says = card.workspace ?? (card.where && { words: `stated at ${card.where}`, passage: card.quote });
  return (says || filesSince) && make("section", "", make("h2", "", "What the workspace says"),
    says && make("figure", `pane workspace ${says.atRisk ? "recover" : "discard"}`,
      make("figcaption", "", says.words), says.passage && markdown(says.passage)),
    filesSince && make("p", "notice", filesSince));
}

function timeline(history, id, changeLink) {
  const drawStep = ({ time, point, links, review, statement }) => {
    const day = make("span", "", dayName(time.slice(0, 10)));
    if (!point) {
      return make("li", "reviewed", make("p", "meta", day, make("b", "", `You ${review} it`)), review === "corrected" && make("p", "", inline(statement)));
    }
    const against = links.some((link) => link.disputed);
    const state = point.fate ? badge("plain", FATES[point.fate]) : against ? badge("unsure", "Disputes a rule") : badge("discard", "Stands");
    const own = point.id === id;
    return make("li", { class: point.fate ? "past" : "", "aria-current": own && "step" },
      make("p", "meta", day, state, make("code", "id", own ? "this one" : short(point.id))),
      make("p", "", own ? [statement && make("span", "soft", "At first: "), inline(statement ?? point.statement)] : make("a", { href: addressOf(point) }, inline(point.statement))),
      links.map((link) => make("p", "meta",
        `${link.disputed ? "Disputes" : capital(RELATIONS[link.relation])} ${link.earlier === id ? "this one" : short(link.earlier)}`,
        link.id && make("button", { class: "quiet", type: "button", onclick: () => changeLink(link) }, "Dismiss the link"))));
  };
  return history.length && make("section", "", make("h2", "", "History"), make("ol", "history", history.map(drawStep)));
}

export async function point({ id, given, rows, signal, dismissLink }) {
  const data = await read(`point/${id}`, {}, signal);
  if (data.moved) return go(data.moved, { replace: true });
  const { card, setting } = data;
  const quotes = setting?.quotes ?? [];
  const quote = quotes[given.quote - 1] ?? quotes[0];
  const talk = setting && (await conversation(setting.session, { quotes, at: quote, signal }));
  const said = talk
    ? [make("header", "", make("h2", "", make("a", { href: `/session/${setting.session}` }, inline(setting.title))),
      quotes.length > 1 && tabs("Quotes", "quote", quotes.indexOf(quote) + 1, quotes.map((_, index) => [index + 1, `Quote ${index + 1}`]))),
    quote.block === null && make("p", "notice", "The stored conversation does not have this quote: ", make("q", "quotation", quote.text)),
    talk.node]
    : empty("No conversation", card.where ? "The repository states this." : "This was written straight into the log.");
  return {
    data,
    title: card.statement ?? "Excerpt",
    node: make("div", "opened", make("div", "subject", rows.subject(card)), make("section", "talk card", said),
      make("div", "about", workspace(data), timeline(data.history, card.id, dismissLink))),
    settle: talk?.settle,
  };
}
