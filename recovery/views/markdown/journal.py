"""The journal as Markdown. Only open.md tells an age, so that the other pages change only when the history does."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from recovery.continuity.journal.days import Journal, Narrative, Sentence, ranked
from recovery.continuity.journal.lines import JournalLine
from recovery.continuity.journal.threads import REVIEW_DAYS, Thread
from recovery.core.labels import short
from recovery.core.markdown import inline, paragraph
from recovery.core.text import clip, plural, prose, without_emoji
from recovery.views.markdown.templates import blocks, item_line, page, section
from recovery.views.words import quoted

_STORY_WORDS, _OPEN_WORDS = 650, 180  # with the headings, under 900 words: two pages
_A_MONTH = 15  # lines under each heading of a roll-up
_PRINTED_OPEN = 10
_TEXT, _GOAL, _BRIEF = 600, 110, 260  # columns

_HEADINGS = {
    "changed": "Changed",
    "decision": "Decided",
    "constraint": "Constraints",
    "ruled_out": "What failed",
    "open": "Left open",
    "closed": "Raised, and since closed",
    "done": "Done",
    "note": "Notes",
    "excerpt": "Worth a look",
    "session": "Asked for",
}
_ONE_POINT = {"decision": "", "constraint": "Constraint: ", "ruled_out": "Ruled out: "}
_LINK = re.compile(r"\[([^\[\]]+)\]\([^()\s]*\)")
_HOW_TO_REVIEW = (
    f"Nobody has raised these for {REVIEW_DAYS} days. Keep one with `recover log open_question TEXT`, "
    "or drop it with `recover dismiss ID`."
)


def render_journal(journal: Journal, days: int) -> str:
    """The latest days with any activity, newest first, and what is open."""
    if not journal.days:
        return "This project has no history yet. Store its sessions with `recover index`, or use `recover log`."
    first_flagged = _first_flagged(journal)
    entries = [
        blocks([f"## {day}", *_day(journal.days[day], first_flagged, level=3)])
        for day in sorted(journal.days, reverse=True)[:days]
    ]
    shown, more = journal.open[:_PRINTED_OPEN], len(journal.open) - _PRINTED_OPEN
    rest = f"And {more} more: `recover journal --out DIR` lists them all." if more > 0 else ""
    return blocks([*entries, *_open_sections(shown), rest])


def journal_pages(journal: Journal) -> dict[str, str]:
    """Each page's text, by its path in the output folder."""
    first_flagged = _first_flagged(journal)
    pages = {f"daily/{day}.md": page(day, *_day(lines, first_flagged)) for day, lines in journal.days.items()}
    for month, days in groupby(journal.days, lambda day: day[:7]):
        pages[f"monthly/{month}.md"] = _month(month, {day: journal.days[day] for day in days}, first_flagged)
    for narrative in journal.narratives:
        pages[f"last-{narrative.days}-days.md"] = narrative_page(narrative, journal.open)
    if journal.days:
        pages["open.md"] = _open_page(journal)
    return {f"journal/{name}": text for name, text in pages.items()}


def narrative_page(narrative: Narrative, still_open: list[Thread]) -> str:
    story = _retelling(narrative) if narrative.told else _plain_story(narrative)
    trusted = [thread for thread in still_open if thread.line.trusted]
    bullets = (
        item_line(_clean(each.line.text, _BRIEF), each.line.id, source=f"first flagged {each.first_flagged}")
        for each in trusted
    )
    shown = list(_fitting(bullets, _OPEN_WORDS))
    return page(
        f"{narrative.days} days, {narrative.start} to {narrative.end}",
        story or "No trusted decision, constraint or dead end was recorded.",
        section("Still open", shown),
        f"[open.md](open.md) has {len(trusted) - len(shown)} more." if len(shown) < len(trusted) else "",
    )


def _plain_story(narrative: Narrative) -> str:
    """The points that fit, told in order of time, a paragraph a day."""
    days: set[str] = set()
    chosen, words = [], 0
    for line in narrative.lines:
        cost = len(_told(line).split()) + (line.day not in days)
        if words + cost <= _STORY_WORDS:
            chosen.append(line)
            days.add(line.day)
            words += cost
    by_day = groupby(sorted(chosen, key=lambda line: line.time), lambda line: line.day)
    paragraphs = [f"**{day}.** {inline(' '.join(map(_told, lines)))}" for day, lines in by_day]
    left = len(narrative.lines) - len(chosen)
    return blocks([*paragraphs, f"The daily pages have {plural(left, 'more point')}." if left else ""])


def _told(line: JournalLine) -> str:
    parts = [_ONE_POINT[line.kind] + _clean(line.text, _BRIEF)]
    parts += [f"{name.capitalize()}: {text}" for name, text in _details(line, _BRIEF)]
    return _cited(Sentence(". ".join(part.rstrip(".") for part in parts).replace("….", "…"), [line.id]))


def _retelling(narrative: Narrative) -> str:
    numbered = [(number, _cited(each)) for number, sentences in enumerate(narrative.told) for each in sentences]
    kept = numbered[: len(list(_fitting((text for _, text in numbered), _STORY_WORDS)))]
    paragraphs = [paragraph(" ".join(text for _, text in each)) for _, each in groupby(kept, lambda pair: pair[0])]
    return blocks([*paragraphs, f"Worded by {inline(narrative.model)}, from the items cited."])


def _cited(sentence: Sentence) -> str:
    ids = ", ".join(f"`{short(each)}`" for each in sentence.ids)
    return f"{_clean(sentence.text, 4 * _BRIEF).rstrip('.')} ({ids})."


def _fitting(texts: Iterable[str], words: int) -> Iterator[str]:
    for text in texts:
        words -= len(text.split())
        if words < 0:
            return
        yield text


def _day(lines: list[JournalLine], first_flagged: dict[str, str], level: int = 2) -> list[str]:
    return [
        section(heading, (_bullet(line, first_flagged) for line in group), level=level)
        for heading, group in _by_heading(lines)
    ]


def _month(month: str, days: dict[str, list[JournalLine]], first_flagged: dict[str, str]) -> str:
    lines = ranked(line for each in days.values() for line in each if line.trusted and line.kind != "session")
    lines = [line for line in lines if not line.routine]
    sections = []
    for heading, group in _by_heading(lines):
        best = sorted(group[:_A_MONTH], key=lambda line: line.time)
        bullets = [_bullet(line, first_flagged, dated=True) for line in best]
        more = f"The daily pages have {len(group) - len(best)} more." if len(best) < len(group) else ""
        sections += [section(heading, bullets), more]
    links = ", ".join(f"[{day[8:]}](../daily/{day}.md)" for day in days)
    return page(month, f"Days: {links}", *(sections if lines else ["No trusted point was recorded."]))


def _by_heading(lines: list[JournalLine]) -> Iterator[tuple[str, list[JournalLine]]]:
    def place(line: JournalLine) -> str:
        if line.said:
            return "excerpt"
        if line.was and not line.raises:
            return "changed"
        if _is_closed_question(line):
            return "closed"
        return "open" if line.raises else line.kind if line.kind in _HEADINGS else "note"

    return ((heading, [line for line in lines if place(line) == key]) for key, heading in _HEADINGS.items())


def _is_closed_question(line: JournalLine) -> bool:
    """A finished task is told under "Done", on the day that it was finished."""
    return line.raises and line.replaced and line.kind != "task"


def _bullet(line: JournalLine, first_flagged: dict[str, str], *, dated: bool = False) -> str:
    if line.said:
        said = [(speaker, quoted(_LINK.sub(r"\1", text), later)) for speaker, text, later in line.said]
        return item_line("Excerpt", line.id, line.day, details=said)
    first = first_flagged.get(line.id, line.day)
    source = "session" if line.kind == "session" else f"first flagged {first}" if first < line.day else ""
    text = _clean(line.text, _GOAL if line.kind == "session" else _BRIEF if dated else _TEXT)
    details = _details(line, _BRIEF if dated else _TEXT)
    if line.replaced_on:
        details.append(("replaced", f"on {line.replaced_on}, by `{short(line.ended_by)}`"))
    elif _is_closed_question(line):
        details.append(("settled by", f"`{short(line.ended_by)}`"))
    return item_line(text, line.id, line.day if dated else "", source, label=_label(line), details=details)


def _open_page(journal: Journal) -> str:
    closed = [
        item_line(_clean(each.line.text, _BRIEF), each.line.id, source=f"{_flagged(each)}, {_ending(each.line)}")
        for each in reversed(journal.closed)
    ]
    sections = _open_sections(journal.open) if journal.open else ["Nothing is open."]
    return page(f"Open on {journal.today}", *sections, section("Closed", closed))


def _open_sections(threads: list[Thread]) -> list[str]:
    old = [_thread(each) for each in threads if each.needs_review]
    current = [_thread(each) for each in threads if not each.needs_review]
    return [section("Needs review", old), _HOW_TO_REVIEW if old else "", section("Still open", current)]


def _thread(thread: Thread) -> str:
    line = thread.line
    history = f"{_flagged(thread)}, {plural(thread.age_days, 'day')} old"
    if others := [f"`{short(each)}`" for each in thread.ids if each != line.id]:
        history += f", last raised {thread.last_raised}, also as {' '.join(others[-3:])}"
    return item_line(_clean(line.text, _BRIEF), line.id, source=history, label=_label(line))


def _flagged(thread: Thread) -> str:
    return f"first flagged {thread.first_flagged}"


def _ending(line: JournalLine) -> str:
    if line.kind == "task":
        return "done"
    return f"settled by `{short(line.ended_by)}`" if line.ended_by else "settled"


def _first_flagged(journal: Journal) -> dict[str, str]:
    return {each: thread.first_flagged for thread in journal.threads for each in thread.ids}


def _label(line: JournalLine) -> str:
    if not line.trusted:
        return "Left by a session"
    if line.pending:
        return "Not ratified"
    if line.replaced_on:
        return "No longer holds"
    return "Deferred" if line.deferred else line.kind.capitalize() if line.kind in ("task", "watch", "fact") else ""


def _details(line: JournalLine, width: int) -> list[tuple[str, str]]:
    """Less whatever the statement already says."""
    said = _clean(line.text, _TEXT).casefold()
    parts = [("before", line.was), ("why", line.why), ("rejected", "; ".join(line.rejected)), ("cost", line.tradeoff)]
    return [
        (name, _clean(text, width)) for name, text in parts if _clean(text, _TEXT).casefold().rstrip(".") not in said
    ]


def _clean(text: str, width: int) -> str:
    """Without link targets, which are paths on the machine where the session ran."""
    text = without_emoji(_LINK.sub(r"\1", prose(text)))
    if (clipped := clip(text, width)) != text and " " in clipped[width // 2 :]:
        clipped = clipped.rpartition(" ")[0].rstrip(",;:.") + "…"
    # A code span that is left open would swallow the id that follows.
    return "".join(clipped.rsplit("`", 1)) if clipped.count("`") % 2 else clipped
