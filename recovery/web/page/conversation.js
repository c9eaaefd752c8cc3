// A conversation that opens at one place, and loads more as it is scrolled either way.

import { read } from "./api.js";

const AT_ONCE = 30;
const BEFORE = 10;
const FOLDED = ["thinking", "summary", "report"];

function drawBlock(block, quotes) {
  if (block.event) return make("p", "event soft", block.event);
  const folded = (summary, ...content) => make("details", { class: "folded", open: quotes.length > 0 }, make("summary", "", summary), content);
  if (block.calls) {
    const failed = block.calls.filter((call) => call.outcome === "failed").length;
    const names = [...new Set(block.calls.map((call) => call.name))].slice(0, 4).join(", ");
    const plain = (text) => marker(text, quotes)(0, text.length);
    return folded([`${plural(block.calls.length, "tool call")}: ${names}`, failed && make("b", "failed", ` · ${failed} failed`)],
      block.calls.map((call) => make("div", "call",
        make("code", call.outcome === "failed" ? "failed" : "", make("b", "", call.name), " ", plain(call.target), call.outcome === "unknown" && " (no result)"),
        call.output && make("pre", "soft", plain(call.output)))));
  }
  const said = turn({ ...block, quotes });
  if (block.asked) said.firstChild.after(make("p", "soft", "Asked: ", inline(block.asked)));
  return FOLDED.includes(block.speaker) ? folded(block.name, said) : said;
}

/** `quotes` are {text, block}, and `at` is the one to open at. Call `settle` once the `node` is on screen. */
export async function conversation(session, { quotes = [], at, signal }) {
  const block = at?.block ?? 0;
  const load = (start, stop) => read(`conversation/${session}`, { start, stop }, signal);
  const draw = ({ start, blocks }) => blocks.map((each, index) =>
    drawBlock(each, quotes.filter((quote) => quote.block === start + index).map((quote) => quote.text)));
  let start = Math.max(block - BEFORE, 0);
  const first = await load(start, start + AT_ONCE);
  let stop = start + first.blocks.length;
  const opened = draw(first);
  const anchor = opened[block - start];
  const turns = make("div", "turns", opened);

  const edge = (label, limit, isAtLimit, extend) => {
    const button = make("button", { class: "button", type: "button", onclick: () => more() }, label);
    const node = make("p", "edge soft", isAtLimit() ? limit : button);
    let loading = false;
    async function more() {
      if (loading || isAtLimit()) return;
      loading = true;
      try {
        await extend();
        if (isAtLimit()) node.replaceChildren(limit);
        watcher.unobserve(node); // it may still be in sight
        watcher.observe(node);
      } catch (error) {
        node.replaceChildren(...inline(error.message), " ", button);
      }
      loading = false;
    }
    return Object.assign(node, { more });
  };
  const top = edge("Earlier", "The session starts here", () => start === 0, async () => {
    const earlier = await load(Math.max(start - AT_ONCE, 0), start);
    const fromEnd = node.scrollHeight - node.scrollTop;
    turns.prepend(...draw(earlier));
    node.scrollTop = node.scrollHeight - fromEnd;
    start = earlier.start;
  });
  const bottom = edge("Later", "The session ends here", () => stop >= first.total, async () => {
    const later = await load(stop, stop + AT_ONCE);
    turns.append(...draw(later));
    stop = later.blocks.length ? stop + later.blocks.length : first.total;
  });
  const node = make("div", { class: "conversation", tabindex: 0, role: "region", "aria-label": "Conversation" },
    first.total ? [top, turns, bottom] : make("p", "edge soft", "This session's conversation is not in the store."));
  const watcher = new IntersectionObserver((seen) => seen.forEach((each) => each.isIntersecting && each.target.more()), { root: node, rootMargin: "200px" });

  function settle() {
    // Markup cuts a quote into several marks, and the block may hold other quotes too.
    const marks = [...(anchor?.querySelectorAll("mark") ?? [])].filter((mark) => at.text.includes(mark.textContent));
    const marked = marks.find((mark) => mark.textContent.length > at.text.length / 4) ?? marks[0] ?? anchor;
    if (at && marked) node.scrollTop += marked.getBoundingClientRect().top - node.getBoundingClientRect().top - node.clientHeight / 3;
    watcher.observe(top);
    watcher.observe(bottom);
  }
  return { node, settle };
}
