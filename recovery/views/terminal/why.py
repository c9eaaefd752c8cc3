"""The answer of `recover why` in the terminal."""

from __future__ import annotations

from typing import TYPE_CHECKING

from recovery.core import labels
from recovery.core.text import plural
from recovery.views import words
from recovery.views.terminal import excerpts

if TYPE_CHECKING:
    from recovery.continuity.why.results import Answer, Origin, Why
    from recovery.search.results import SearchResult
    from recovery.views.terminal.style import Style

STEPS = 5

_BASES = {
    "wrote": "wrote it at {place}",
    "edited": "probably: it edited the file then, at {place}",
    "committed": "made the commit at {place}, but is not seen to write this",
}
_REASONS = {"why": "Because", "perhaps why": "Perhaps", "rejected": "Rejected", "cost": "Cost"}


def render_why(found: Why, style: Style) -> str:
    blocks = [_origin(found.origin, style)] if found.origin else []
    if found.origin:
        said = [line for quote in found.quotes for line in _said(quote, style)]
        blocks[0] += said
    if found.answers:
        first, *others = found.answers
        title = "" if not found.origin else "Nearest to that edit" if found.origin.line else "About this file"
        blocks.append(style.paragraph(title, tone="bold") + _answer(first, style))
        blocks.append(style.section("Also", [line for each in others for line in _also(each, style)])[1:])
    elif not found.origin:
        doubt = "is sure to answer" if found.related else "answers"
        blocks.append(style.paragraph(f"Not known: no point on record {doubt} that.", tone="bold"))
        related = [line for point in found.related for line in _brief(_kind(point), point, style)]
        blocks.append(style.section("The nearest, which may be about something else", related)[1:])
        quoted = [line for quote in found.quotes for line in _excerpt(quote, style)]
        blocks.append(style.section("Said about it, latest first. It may not still hold", quoted)[1:])
    if not found.answers:
        blocks.append(style.paragraph(_next_step(found), tone="dim"))
    blocks += [style.paragraph(note, tone="yellow") for note in found.notes]
    return "\n\n".join("\n".join(block) for block in blocks if block)


def _answer(answer: Answer, style: Style) -> list[str]:
    current = answer.current
    lines = style.row(_kind(current), current.statement, tone="bold")
    for label, text in words.reasons(current):
        lines += style.row(_REASONS[label], text) if label in _REASONS else []
    if not current.why and current.kind != "open_question":
        lines += style.row("Because", "No further reason is on record.", tone="dim")
    lines += style.row("By", _source(current, style))
    lines += style.row("But", words.files_since(current.files_since), tone="yellow")
    for against in answer.disputes:
        lines += _brief("Disputed", against, style)
    if answer.disputes:
        lines += style.row("", "The rule stands until that is settled: `recover link` lists the disputes.")
    if not answer.history:
        return lines + style.row("Before", current.before)
    steps = style.row("", f"({plural(len(answer.history) - STEPS, 'earlier step')})") * (len(answer.history) > STEPS)
    for step in answer.history[-STEPS:]:
        steps += _brief("Was open" if step.kind == "open_question" or step.deferred else "Replaced", step, style)
    return lines + style.section("How it got there", steps)


def _also(answer: Answer, style: Style) -> list[str]:
    lines = _brief(_kind(answer.current), answer.current, style)
    return lines + [line for against in answer.disputes for line in _brief("Disputed", against, style)]


def _brief(label: str, point: SearchResult, style: Style) -> list[str]:
    reason = dict(words.reasons(point)).get("why")
    lines = style.row(label, point.statement, 3) + style.row("", f"why: {reason}" if reason else "", 2)
    return lines + style.paragraph(_source(point, style), style.indent, tone="dim")


def _kind(point: SearchResult) -> str:
    return "Deferred" if point.deferred else labels.KINDS[point.kind]


def _source(point: SearchResult, style: Style) -> str:
    place = (
        f"session {labels.short(point.session)} {labels.source(point.evidence[0])}"
        if point.session
        else point.where or "logged"
    )
    facts = [_speaker(point, style), point.date, place, point.review, "" if point.trusted else "not ratified"]
    facts.append(f"said {point.repeats + 1} times" if point.repeats else "")
    return f"{', '.join(filter(None, facts))} ({labels.short(point.id)})"


def _speaker(point: SearchResult, style: Style) -> str:
    return style.user if point.by == "user" else point.by


def _excerpt(quote: SearchResult, style: Style) -> list[str]:
    origin = f"excerpt, {quote.date}, session {labels.short(quote.session)} {labels.start(quote)}"
    return excerpts.quotation(quote, style, labels.short(quote.id)) + excerpts.remark(origin, style)


def _said(quote: SearchResult, style: Style) -> list[str]:
    label = f"{_speaker(quote, style).title()} said"
    return style.row(label, words.quoted(quote.statement), 3, margin=labels.source(quote.evidence[0]))


def _origin(origin: Origin, style: Style) -> list[str]:
    lines = style.paragraph(f"{origin.file}:{origin.line}" if origin.line else origin.file, tone="bold")
    lines += style.row("Line", origin.text, 2)
    label = "Commit" if origin.line else "Added in"
    if commit := origin.commit:
        lines += style.row(label, f"{commit.hash[:7]} {commit.subject} ({commit.author}, {commit.date})")
        lines += style.row("", commit.body, 3 if origin.session and origin.session.basis != "committed" else 10)
    else:
        lines += style.row(label, "It is not committed.")
    if not (session := origin.session):
        return lines + style.row("Session", "No session is known to have written it.")
    place = f"line {session.line}" + (" of a subagent's transcript" if session.file else "")
    basis = _BASES[session.basis].format(place=place)
    lines += style.row("Session", f"{labels.short(session.id)} ({session.agent}, {session.date}) {basis}")
    return lines + style.row("", session.title, 1)


def _next_step(found: Why) -> str:
    reading = (
        f' {plural(found.unread, "session")} of this project had no close reading: ask your agent to "catch up on this '
        'project", or run `recover index --model M`.'
        if found.unread
        else ""
    )
    if not found.origin:
        return f"`recover search` looks through the conversations too.{reading}"
    if session := found.origin.session:
        return f"No point gives its reason. `recover show {labels.short(session.id)}` opens the session.{reading}"
    return "`recover index` takes in the sessions that are not stored yet."
