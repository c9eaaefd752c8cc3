// How a point, an excerpt, a link and a session look.

export const KINDS = {
  decision: "Decision", constraint: "Constraint", ruled_out: "Ruled out", open_question: "Open question",
  note: "Note", watch: "Watch", fact: "Fact",
};
export const AUTHORS = { user: "You", agent: "An agent", repository: "The repository" };
export const RELATIONS = { replaces: "replaces", answers: "answers", done: "completes", repeats: "repeats" };
export const FATES = { replaces: "Replaced", answers: "Answered", done: "Done", repeats: "Repeated" };
const FILES_SHOWN = 3;

export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const short = (id) => id.slice(0, 8);
export const kindBadge = (kind) => badge(kind, KINDS[kind] ?? kind);
export const addressOf = (card) => (card.grade === "session" ? `/session/${card.id}` : `/point/${(card.earlier ?? card).id}`);

/** Writes 2026-03-04, or 2026-03, in words. */
export function dayName(day) {
  const date = new Date(day);
  if (Number.isNaN(date.getTime())) return "Undated";
  return date.toLocaleDateString("en-GB", { timeZone: "UTC", year: "numeric", month: "long", day: day.length > 7 ? "numeric" : undefined });
}

export const origin = (card, dated = true) =>
  [card.where || (AUTHORS[card.by] + (card.session ? "" : ", in the log")), dated && card.date].filter(Boolean).join(" · ");

const marks = (card) => [
  card.review && badge(card.review === "dismissed" ? "recover" : "discard", capital(card.review)),
  card.pending && badge("unsure", "Not yet in force"),
  card.disputed && badge("unsure", "Disputed"),
  card.fate && badge("plain", FATES[card.fate]),
];

const files = (names, most) => [
  names.slice(0, most).map((name) => make("a", { class: "file", href: `/?${new URLSearchParams({ file: name })}` }, name)),
  names.length > most && make("span", "", `and ${names.length - most} more`),
];

const statement = (card, tag) => make(tag, "statement", tag === "h1" ? inline(card.statement) : make("a", { href: addressOf(card) }, inline(card.statement)));

function point(card, { alone, quoted, byDay }) {
  const reasons = card.reasons.map(([label, text]) => [capital(label), text]);
  if (quoted && card.quote) reasons.push(["Quote", make("q", "quotation", inline(card.quote))]);
  return [
    make("p", "meta", kindBadge(card.kind), marks(card), make("span", "", origin(card, !byDay))),
    statement(card, alone ? "h1" : "h3"),
    reasons.length && facts(reasons),
    make("p", "meta foot", files(card.files, alone ? Infinity : FILES_SHOWN),
      card.settled && make("span", "", "settled without debate"),
      card.repeats && make("span", "", `said ${card.repeats + 1} times`),
      !alone && card.hasPast && make("a", { href: addressOf(card) }, "has a history"),
      make("code", "id", short(card.id))),
  ];
}

function quotation(card, { alone }) {
  const name = card.grade === "passage" ? "From a conversation" : "Excerpt";
  const own = card.said.length > 1 ? [card.marked] : [];
  const said = card.said.map(({ speaker, text, later }) =>
    [(speaker === "user" ? "You" : "Agent") + (later ? ", later" : ""), make("q", "quotation", inline(text, own))]);
  return [
    make("div", "meta", alone ? make("h1", "grade", name) : make("h3", "grade", make("a", { href: addressOf(card) }, name)),
      marks(card), make("span", "", card.date), make("code", "id", short(card.id))),
    facts(said),
  ];
}

function link(card) {
  const side = (label, each, tag) => make("div", "side pane",
    make("p", "meta", make("b", "", label), kindBadge(each.kind), make("span", "", origin(each))),
    statement(each, tag),
    each.quote && make("q", "quotation soft", inline(each.quote)));
  const [later, earlier] = card.disputed ? ["Said against it", "Your rule"] : ["Later", "Earlier"];
  return [
    make("p", "meta", card.disputed ? badge("unsure", "Dispute") : badge(card.relation === "repeats" ? "plain" : "decision", capital(RELATIONS[card.relation])),
      make("span", "", `${card.by === "repository" ? "The repository" : "A model"} says that the later ${RELATIONS[card.relation]} the earlier`),
      make("code", "id", short(card.id))),
    make("div", "sides", side(earlier, card.earlier, "h3"), side(later, card.later, "h3")),
    card.why && make("p", "reasoning soft", inline(card.why)),
  ];
}

const session = (card) => [
  make("h3", "statement", make("a", { href: addressOf(card) }, inline(card.title))),
  make("p", "meta", badge(card.verdict, capital(card.verdict)),
    make("span", "", [card.verdict !== "discard" && card.atRisk && `${card.atRisk} at risk`, card.agent, card.ending, card.branch].filter(Boolean).join(" · ")),
    make("code", "id", short(card.id))),
];

/** `alone` is for the subject of a view, `quoted` adds the words that a point rests on, and `byDay` leaves its date out. */
export function drawCard(card, options = {}) {
  const draw = { point, link, session, excerpt: quotation, passage: quotation }[card.grade];
  const grade = draw === quotation ? "excerpt" : card.grade;
  return make("article", `card ${grade}${card.fate && card.fate !== "repeats" ? " retired" : ""}`, draw(card, options));
}
