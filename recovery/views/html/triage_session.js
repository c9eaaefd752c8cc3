// One opened session of the triage page: its command, timeline, points and excerpts.

const FIRST_ITEMS = 8;
const FINDINGS = {
  absent: { words: "not found in the workspace", tone: "recover" },
  outcome_only: { words: "found only in part", tone: "unsure" },
  unchecked: { words: "not checked", tone: "plain" },
  recorded: { words: "already written down", tone: "discard" },
};

const atRisk = (item) => item.status !== "recorded";
const folded = (texts) => texts.flat(Infinity).filter(Boolean).join("\n").replace(/[*`]/g, "").toLowerCase();
const hasAny = (text, terms) => terms.some((term) => text.includes(term));

/** What the filter looks through in a point or an excerpt: the stored words that its card shows. */
const wordsOf = (item) => (item.words ??= folded([
  item.id, item.statement, item.reasons?.map(([, text]) => text), item.passage,
  [...(item.said ?? []), ...item.quotes.flat()].map((each) => each.text),
]));

function filled(classes, share) {
  const node = make("div", classes);
  node.style.setProperty("--share", `${100 * share}%`);
  return node;
}

const conversation = (turns) => make("div", "conversation", turns.map((each) => make("div", each.quotes ? "own" : "neighbour", turn(each))));

/** Folds quotes away, unless the filter's words are in them and not in what is `inSight`. */
function fold(title, quotes, terms, inSight) {
  const has = (turns) => hasAny(folded(turns.map((each) => each.text)), terms);
  return make("details", { open: has(quotes.flat()) && !has(inSight) }, make("summary", "", title), quotes.map(conversation));
}

const workspacePane = (item) => make("figure", `pane workspace ${item.conflict ? "recover" : FINDINGS[item.status].tone}`,
  make("figcaption", "", item.standing), item.passage && (item.inMarkdown ? markdown(item.passage) : make("pre", "", item.passage)));

function pointCard(item, terms) {
  const [first, ...others] = item.quotes;
  return make("article", { class: "card point", tabindex: -1 },
    make("p", "about eyebrow", badge(item.kind, item.label), badge(item.review ? "discard" : "plain", item.review ?? "not confirmed"),
      make("span", "", [item.by === "user" ? "by you" : "by the agent", item.date].filter(Boolean).join(" · ")), make("code", "id", item.id)),
    make("h3", "", inline(item.statement)),
    item.reasons.length && facts(item.reasons),
    make("div", "pair",
      make("div", "", conversation(first), others.length && fold(plural(others.length, "more quote"), others, terms, first)),
      workspacePane(item)));
}

function excerptCard(item, terms) {
  const about = ["Excerpt", item.date, item.place, item.again && `discussed again at line ${item.again}`];
  return make("article", { class: "card excerpt", tabindex: -1 },
    make("p", "about eyebrow", make("span", "", about.filter(Boolean).join(" · ")), make("code", "id", item.id)),
    make("div", "pair",
      make("div", "", make("div", "quotation", item.said.map(turn)), fold("The turns around it", item.quotes, terms, item.said)),
      workspacePane(item)));
}

/** Lists cards under a heading: the first few, or those that match the filter, with the rest behind a button. */
function itemList({ title, note, items }, matches, terms) {
  const cards = make("div");
  const card = (item) => (item.card ??= (item.said ? excerptCard : pointCard)(item, terms));
  const first = matches.length ? items.filter((item) => matches.includes(item)) : items.slice(0, FIRST_ITEMS);
  const rest = items.filter((item) => !first.includes(item));
  const more = make("button", { class: "button more", onclick: () => rest[0].reveal() },
    matches.length ? `Show ${rest.length} without these words` : `Show ${rest.length} more`);
  for (const item of items) {
    item.card = null;
    item.reveal = () => {
      if (!item.card) {
        more.remove();
        cards.replaceChildren(...items.map(card));
      }
      item.card.focus();
    };
  }
  cards.append(...first.map(card));
  return make("section", "", make("h2", "", `${title} (${items.length})`), note && make("p", "eyebrow", note), cards, rest.length && more);
}

/** Points by what the workspace has of them; excerpts apart from them, in the order that they were said. */
function groups(items) {
  const excerpts = items.filter((item) => item.said);
  const points = (status) => ({ title: `Points ${FINDINGS[status].words}`, items: items.filter((item) => !item.said && item.status === status) });
  const counts = Object.entries(FINDINGS).map(([status, { words }]) => [excerpts.filter((item) => item.status === status).length, words]);
  const tally = counts.filter(([count]) => count).map((pair) => pair.join(" ")).join(", ");
  return [
    points("absent"), points("outcome_only"), points("unchecked"),
    { title: "Excerpts", note: `Places worth a look, in the order said. They may not still hold. ${tally}.`, items: excerpts },
    points("recorded"),
  ].filter((group) => group.items.length);
}

function timeline(session, { stretches, items }) {
  const most = Math.max(1, ...stretches.map((stretch) => stretch.words));
  const columns = stretches.map((stretch, index) => {
    const failures = stretch.failed ? `; ${plural(stretch.failed, "failed call")}: ${stretch.failure}` : "";
    const here = items.filter((item) => item.stretch === index);
    const item = here.find(atRisk) ?? here[0];
    const name = item && (item.said ? `Excerpt at ${item.place}` : `${item.label}: ${item.statement}`);
    return make("div", { class: "stretch", title: `From line ${stretch.line}: ${plural(stretch.words, "word")}${failures}` },
      filled("bar", Math.sqrt(stretch.words / most)),
      item && make("button", {
        class: `dot${atRisk(item) ? "" : " kept"}${item.said ? " quoted" : ""}`,
        title: name + (here.length > 1 ? ` (and ${here.length - 1} more)` : ""),
        tabindex: -1, // the arrow keys reach the cards themselves
        onclick: () => item.reveal(),
      }),
      stretch.failed && make("span", "failure", "×"));
  });
  const failed = stretches.reduce((sum, stretch) => sum + stretch.failed, 0);
  const densest = stretches.find((stretch) => stretch.words === most);
  const key = (classes, text, sign) => make("span", "", make("i", classes, sign), text);
  const dots = [["dot", "point at risk"], ["dot kept", "point written down"], ["dot quoted", "excerpt at risk"], ["dot kept quoted", "excerpt written down"]];
  const tone = { "cut off": "recover", waiting: "unsure", finished: "discard" }[session.ending];
  const plot = make("div", "plot", columns);
  return make("figure", `timeline ${tone}`, plot,
    make("div", "axis soft", make("span", "", "start"), make("b", "", `${session.ending} here`)),
    make("figcaption", "legend soft",
      key("bar", densest ? `reasoning, densest from line ${densest.line}` : "no reasoning"),
      dots.filter(([classes]) => plot.querySelector(`[class="${classes}"]`)).map(([classes, text]) => key(classes, text)),
      failed && key("failure", plural(failed, "failed call"), "×")));
}

function sessionView(session, details, matches, terms) {
  const advice = [
    details.piped && "It came through a pipe: give it to this command in the same way.",
    details.items.length && "Once it has run, `recover show`, `confirm`, `correct` and `dismiss` take the ids below.",
  ];
  return [
    facts([["Recover it", make("div", "", command(details.command), make("p", "eyebrow", inline(advice.filter(Boolean).join(" "))))], ...details.facts]),
    details.stretches.length && [make("h2", "", "Timeline"), timeline(session, details)],
    groups(details.items).map((group) => itemList(group, matches, terms)),
  ];
}
