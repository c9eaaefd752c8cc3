// The parts that the triage page and the review page share. Load it before a page's own script.
// Stored text only ever becomes text nodes: nothing here parses HTML, and a Markdown link is never a link.
"use strict";

const byId = (id) => document.getElementById(id);
const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** Builds an element. `about` is its classes, or its attributes and `on...` handlers. Empty children are dropped. */
function make(tag, about, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(typeof about === "string" ? { class: about || null } : (about ?? {}))) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== null && value !== undefined && value !== false) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...children.flat(Infinity).filter(Boolean));
  return node;
}

const badge = (tone, text) => make("span", `badge ${tone}`, text);

/** Lists [label, text or element] pairs. */
const facts = (pairs) => make("dl", "facts",
  pairs.map(([label, value]) => [make("dt", "", label), make("dd", "", typeof value === "string" ? inline(value) : value)]));

/** Shows a command to type, with a button that copies it. */
function command(text) {
  const code = make("code", "", text);
  const copy = async ({ target }) => {
    try {
      await navigator.clipboard.writeText(text);
      target.textContent = "Copied";
    } catch {
      getSelection().selectAllChildren(code);
      target.textContent = "Selected";
    }
    setTimeout(() => (target.textContent = "Copy"), 2000);
  };
  return make("div", "command", code, make("button", { class: "button", type: "button", onclick: copy }, "Copy"));
}

/** Shows one turn of a conversation. `speaker` is "user" or anything else; `name` is what the reader sees. */
const turn = ({ speaker, name, note, text, quotes }) => make("div", `turn ${speaker === "user" ? "user" : "agent"}`,
  make("p", "speaker", make("b", "", name ?? (speaker === "user" ? "You" : "Agent")), " ", note),
  markdown(text, quotes));

// Markdown. A quote may start or end inside any markup, so each piece is cut from the text by its offsets.

const SPANS = /(`+)([^`\n]+)\1|\*\*(\S(?:.{0,400}?\S)??)\*\*|(?<![\w*])\*([^\s*](?:[^*\n]{0,400}[^\s*])?)\*(?![\w*])|\[([^[\]\n]{1,400})\]\(([^\s()]{1,800})\)/dg;
const BLOCKS = [
  ["fence", /^\s*(?:```|~~~)[^`]*$/], ["rule", /^\s*(?:[-*_]{3,}\s*)?$/], ["heading", /^#{1,6} +/],
  ["item", /^( *)([-*+•]|\d{1,3}[.)]) +/], ["quote", /^> ?/], ["row", /^\s*\|(?=.*\|\s*$)/], ["text", /^/],
];

/** Renders code, bold, italics and links' words. Each of `quotes` is marked where it first occurs. */
const inline = (text, quotes = []) => spans(marker(text, quotes), text, 0, text.length);

/** Renders paragraphs, headings, lists, quotations, tables and code as well. */
function markdown(text, quotes = []) {
  const cut = marker(text, quotes);
  const rich = (start, end) => spans(cut, text, start, end);
  const root = make("div", "markdown");
  let [next, open, fenced] = [0, null, false];
  // Goes on with the open block if it is of this kind.
  const block = (tag, between) => {
    if (open?.localName !== tag) root.append((open = make(tag)));
    else if (between) open.append(between);
    return open;
  };
  for (const line of text.split("\n")) {
    const [start, end] = [next, next + line.length];
    next = end + 1;
    const [kind, pattern] = BLOCKS.find(([, each]) => each.test(line));
    const [lead, indent, bullet] = pattern.exec(line);
    const body = start + lead.length;
    if (kind === "fence") [fenced, open] = [!fenced, null];
    else if (fenced) block("pre", "\n").append(...cut(start, end));
    else if (kind === "rule") open = null;
    else if (kind === "heading") {
      root.append(make("p", "heading", rich(body, end)));
      open = null;
    } else if (kind === "item") {
      const item = make("li", "", make("span", "bullet", /\d/.test(bullet) ? bullet : "•"), make("span", "", rich(body, end)));
      item.style.setProperty("--depth", Math.min(4, Math.floor(indent.length / 2)));
      block("ul").append(item);
    } else if (kind === "row") {
      if (/^[\s|:-]+$/.test(line)) continue;
      const cells = [...line.slice(lead.length).matchAll(/[^|]*\|/g)];
      block("table").append(make("tr", "", cells.map((cell) => make("td", "", rich(body + cell.index, body + cell.index + cell[0].length - 1)))));
    } else if (kind === "text" && open?.localName === "ul" && line.startsWith(" ")) open.lastChild.lastChild.append("\n", ...rich(body, end));
    else block(kind === "quote" ? "blockquote" : "p", "\n").append(...rich(body, end));
  }
  return root;
}

/** Returns a function that gives text[start:end] as strings and <mark> elements. */
function marker(text, quotes) {
  const ranges = quotes.filter(Boolean).map((quote) => [text.indexOf(quote), quote.length])
    .filter(([start]) => start >= 0).map(([start, length]) => [start, start + length]).sort((a, b) => a[0] - b[0]);
  return (start, end) => {
    const pieces = [];
    for (const range of ranges) {
      const [from, to] = [Math.max(start, range[0]), Math.min(end, range[1])];
      if (from >= to) continue;
      pieces.push(text.slice(start, from), make("mark", "", text.slice(from, to)));
      start = to;
    }
    return [...pieces, text.slice(start, end)].filter(Boolean);
  };
}

function spans(cut, text, start, end) {
  const nodes = [];
  let at = start;
  for (const found of text.slice(start, end).matchAll(SPANS)) {
    const group = [2, 3, 4, 5].find((each) => found[each] !== undefined);
    const [from, to] = found.indices[group].map((offset) => start + offset);
    const inner = group === 2 ? cut(from, to) : spans(cut, text, from, to);
    nodes.push(...cut(at, start + found.index), make(["code", "strong", "em", "span"][group - 2], { title: found[6] }, inner));
    at = start + found.index + found[0].length;
  }
  return [...nodes, ...cut(at, end)];
}
