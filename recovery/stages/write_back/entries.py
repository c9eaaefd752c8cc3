"""Items in Markdown, for a repository: a point as a log's entry or an ADR, and excerpts as one note of quotations."""

import re
import unicodedata

from extractors.schema import Item
from recovery.core import labels
from recovery.core.markdown import inline
from recovery.core.text import clip, one_line, prose
from recovery.store.report import SessionInfo
from recovery.workspace.markers import marker, states

LOG_TITLE = "# Decisions"
TITLE_WIDTH, SLUG_CHARS = 72, 60
NOTE_TITLE = "# Excerpts"
ON_EXCERPTS = (
    "Picked out automatically. They show what was said, which may not be what was decided, or what still holds."
)

_KINDS = labels.KINDS | {"open_question": "Open question"}
_STATUSES = {"decision": "Accepted", "constraint": "Accepted", "ruled_out": "Rejected", "open_question": "Open"}
_SENTENCE_END = re.compile(r"(?<=\w{3})[.!](?: |$)|[。！]")


def title_of(statement: str) -> str:
    text = prose(statement) or one_line(statement)
    if end := _SENTENCE_END.search(text, TITLE_WIDTH // 3):  # a shorter first sentence says too little
        text = text[: end.start()]
    clipped = clip(text, TITLE_WIDTH)
    if clipped != text and " " in clipped[TITLE_WIDTH // 2 :]:
        return clipped.rpartition(" ")[0].rstrip(",;:") + "…"
    return clipped


def slug_of(title: str, kind: str) -> str:
    """For a file's name. It starts with a letter, so that it cannot be taken for part of a number."""
    plain = unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode().lower().replace("'", "")
    slug = "-".join(re.findall(r"[a-z0-9]+", plain))
    if len(slug) > SLUG_CHARS:
        slug = slug[: SLUG_CHARS + 1].rpartition("-")[0]
    return slug if slug[:1].isalpha() else f"{kind.replace('_', '-')}-{slug}".rstrip("-")


def render_entry(item: Item, session: SessionInfo) -> str:
    return f"## {_KINDS[item.kind]}: {inline(title_of(item.statement))}\n\n{_body(item, session)}"


def render_adr(item: Item, session: SessionInfo, number: int) -> str:
    status = "Deferred" if item.deferred else _STATUSES[item.kind]
    heading = f"# {number}. {inline(title_of(item.statement))}"
    return f"{heading}\n\nStatus: {status}\n\n{_body(item, session)}"


def render_note(excerpts: list[Item], session: SessionInfo) -> str:
    heading = f"## Worth a look: excerpts from {inline(session.agent)} session {labels.short(session.id)}"
    return "\n".join([heading, "", ON_EXCERPTS, "", *map(_quotation, labels.in_order_said(excerpts))])


def _quotation(item: Item) -> str:
    """No line opens with a speaker's name, or the workspace check would take the file for a transcript."""
    said = [(f"the {it.speaker} said{jump and f' later, at {jump},'}", it.text) for it, jump in labels.with_jumps(item)]
    if not states(" ".join(text for _, text in said), item):  # a later check knows the entry by these words
        said += [("the session also has", text) for text in (item.statement, item.why) if text.strip()]
    origin = inline(", ".join(filter(None, (item.date, labels.start(item)))))
    lines = [f"""  - {label} {inline(f'"{text}"')}""" for label, text in said]
    return "\n".join([marker(item), "", f"- Excerpt, {origin}:", *lines, ""])


def _body(item: Item, session: SessionInfo) -> str:
    """Every line opens with our own words, so a transcript's can never start a block."""
    said = one_line(f"{item.statement} {item.why}")
    why = "" if one_line(item.why).casefold() in one_line(item.statement).casefold() else item.why
    origin = [f"the {item.by}", item.date, f"{session.agent} session {labels.short(session.id)}"]
    origin += [labels.source(item.evidence[0]), item.review or ""]
    rows = [
        (_KINDS[item.kind] + (", deferred" if item.deferred else ""), item.statement),
        ("In answer to", item.context),
        ("Perhaps why" if item.why_is_guess else "Why", why),
        *(("Rejected", f"{each.option} ({each.why})" if each.why else each.option) for each in item.rejected),
        ("Cost", item.tradeoff),
        ("Files", ", ".join(item.files)),
        *(("Quote", f'"{one_line(each.quote)}"') for each in item.evidence if one_line(each.quote) not in said),
        ("Source", ", ".join(filter(None, origin))),
    ]
    return "\n".join([marker(item), "", *(f"- **{label}:** {inline(text)}" for label, text in rows if text), ""])
