"""A session in the terminal: its verdict, its one-screen report, all of it, or one place in it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol, runtime_checkable

from recovery.core import labels
from recovery.core.agent_programs import RESUMABLE, program_of
from recovery.core.text import clip, columns, listing, one_line, pad, plural, prose, wrap
from recovery.views import words
from recovery.views.terminal import excerpts
from recovery.views.terminal.items import item_in_brief, item_in_full
from recovery.views.terminal.style import Style, Tone

if TYPE_CHECKING:
    from extractors.schema import Item
    from extractors.turns import Turn
    from recovery.store.report import Report, SessionInfo, State

SCREEN_LINES = 44
MIN_ITEMS = 3  # points that are shown even when they overflow the screen; of excerpts, which are longer, one is
MAX_ITEMS = 7
CONTEXT_TURNS = 4

_TONES: dict[str, Tone] = {"recover": "red", "discard": "green", "unsure": "yellow"}
# Each agent's way of taking a prompt on standard input.


@runtime_checkable
class Placed(Protocol):
    """Anything that comes from a line of a transcript, such as a passage."""

    @property
    def line(self) -> int: ...


def render_verdict(report: Report, style: Style) -> str:
    """Two lines, for a list of sessions."""
    name = labels.short(report.session.id)
    reason = report.reason if report.complete else f"(incomplete) {report.reason}"
    title = clip(report.session.title or report.state.goal, style.width // 3)
    ending = words.ending(report.session)
    first = _headline(report, f"{name}: {reason}", style, max_lines=1)
    return "\n".join(first + style.paragraph(f'"{title}" {ending}' if title else ending, 2, 1, "dim"))


def render_report(report: Report, style: Style) -> str:
    """One screen, for someone whose session has just died."""
    above = _opening(report, style, full=False) + _state(report.state, style, full=False)
    places = list(dict.fromkeys(item.workspace.where for item in report.items if not item.at_risk))
    recorded = sum(not item.at_risk for item in report.items)
    written = f"Already written down ({recorded}): {listing(places, style.width - 28)}"
    below = (["", *style.paragraph(written, max_lines=2)] if recorded else []) + _written_back(report, style)
    below += _next_steps(report, style)
    return "\n".join(above + _top_items(report, style, SCREEN_LINES - len(above) - len(below)) + below)


def render_session(report: Report, style: Style, successors: dict[str, str] | None = None) -> str:
    """Everything, with ids, quotes and places in the workspace."""
    session = report.session
    facts = [
        *style.row("Session", f"{session.id}, {plural(session.turns, 'turn')}, extracted by {report.extractor}"),
        *style.row("Title", session.title),
        *style.row("Transcript", session.transcript),
        *style.row("Workspace", (report.project and report.project.root) or session.cwd),
    ]
    lines = _opening(report, style, full=True) + style.section("Source", facts) + _state(report.state, style, full=True)
    points = [item for item in report.items if item.trusted]
    quotations = labels.in_order_said(item for item in report.items if not item.trusted)
    groups = {
        _points_title(report): [item for item in points if item.at_risk],
        _excerpts_title(report): [item for item in quotations if item.at_risk],
        "Already written down": [item for item in points + quotations if not item.at_risk],
    }
    for title, items in groups.items():
        body = [line for item in items for line in ["", *item_in_full(item, style, (successors or {}).get(item.id))]]
        lines += style.section(f"{title} ({len(items)})", body[1:])
    if quotations:
        lines += ["", *style.paragraph(excerpts.KEY, tone="dim")]
    return "\n".join(lines + _next_steps(report, style, full=True))


def render_excerpt(
    report: Report, found: Item | Placed, turns: Sequence[Turn], style: Style, successor: str | None = None
) -> str:
    """An item or a passage, amid the conversation around it."""
    session = report.session
    lines = style.paragraph(session.title or report.state.goal, max_lines=1, tone="bold")
    lines += style.paragraph(f"{words.ending(session)} Session {labels.short(session.id)}.", tone="dim")
    if isinstance(found, Placed):
        line, file = found.line, getattr(found, "file", None)
    else:
        line, file = found.evidence[0].line, found.evidence[0].file
        lines += ["", *item_in_full(found, style, successor)]
    nearby = [turn for turn in turns if turn.file == (file or "") and (turn.text or turn.tool)]
    home = max((turn.line for turn in nearby if turn.line <= line), default=0)
    before = [turn for turn in nearby if turn.line < home][-CONTEXT_TURNS:]
    after = [turn for turn in nearby if turn.line > home][:CONTEXT_TURNS]
    shown = [*before, *(turn for turn in nearby if turn.line == home), *after]
    conversation = [text for turn in shown for text in _turn(turn, style, focus=turn.line == home)]
    return "\n".join(lines + style.section("In the conversation", conversation))


def _turn(turn: Turn, style: Style, *, focus: bool) -> list[str]:
    label = f"{'>' if focus else ' '} {style.user.title() if turn.role == 'user' else turn.role.title()}"
    call = turn.tool
    text = f"{call.name} {call.target} ({'no result' if call.outcome == 'unknown' else call.outcome})" if call else ""
    if call and (focus or call.outcome == "failed"):
        text += f" {call.output}"
    text = ("(rewound) " if turn.abandoned else "") + (text or turn.text)
    first, *rest = text.strip().split("\n") if focus else [text]
    tone: Tone = "yellow" if focus else "cyan"
    lines = style.row(label, first, None if focus else 3, margin=f"line {turn.line}", tone=tone)
    return lines + [line for paragraph in rest for line in style.paragraph(paragraph, style.indent)]


def _headline(report: Report, text: str, style: Style, max_lines: int | None = None) -> list[str]:
    verdict = report.verdict.upper()
    first, *rest = wrap(text, style.width - 9, max_lines) or [""]
    return [f"{style.paint(pad(verdict, 7), _TONES[report.verdict])}  {first}", *(" " * 9 + line for line in rest)]


def _rows(label: str, entries: Sequence[str], style: Style, limit: int | None, tone: Tone = "cyan") -> list[str]:
    """A list under one label. With a limit, each entry is clipped and the rest are counted."""
    shown = entries if limit is None or len(entries) <= limit + 1 else entries[:limit]
    each = None if limit is None else 2 if len(shown) <= 2 else 1
    lines = []
    for index, entry in enumerate(shown):
        lines += style.row("" if index else label, f"- {entry}" if len(entries) > 1 else entry, each, tone=tone)
    hidden = len(entries) - len(shown)
    return lines + style.paragraph(f"and {hidden} more" if hidden else "", style.indent, tone="dim")


def _opening(report: Report, style: Style, *, full: bool) -> list[str]:
    damage = [f"line {entry.line}: {entry.problem}" for entry in report.session.damage]
    return [
        *_headline(report, report.reason, style),
        *style.paragraph(words.ending(report.session), max_lines=None if full else 3),
        *style.paragraph(_unfinished(report), tone="yellow"),
        # Problems and notes end in a next step, so they are never clipped.
        *_rows("Incomplete", report.problems, style, None, "yellow"),
        *_rows("Damaged", damage, style, None if full else 1, "yellow"),
        *_rows("Note", report.notes, style, None),
    ]


def _unfinished(report: Report) -> str:
    """`discard` speaks of judgment alone, and must not read as "nothing is left to do"."""
    if report.verdict != "discard" or report.session.ending == "finished":
        return ""
    step = "" if report.forgotten else f" To go on with it: {_resume(report.session)}"
    return f"Its work is unfinished.{step}"


def _resume(session: SessionInfo) -> str:
    other_agent = "" if session.agent in RESUMABLE.values() else " --with claude"
    return f"recover resume {labels.short(session.id)}{other_agent}"


def _state(state: State, style: Style, *, full: bool) -> list[str]:
    two = None if full else 2
    room = style.width - style.indent

    def files(label: str, names: list[str]) -> list[str]:
        return style.row(label, ", ".join(names) if full else listing(names, room), two)

    closing = state.last_reply.rstrip().rsplit("\n", 1)[-1]
    reply = closing if closing.endswith(("?", "？")) and not full else state.last_reply
    own = words.own_uncommitted(state)
    goal = next((each.text for each in reversed(state.goals) if each.source == "model"), state.goal)
    named = {f"(line {run.line})": words.check_run(run) for run in state.checks if run.failing}
    failing = [*named.values(), *(text for text in state.blockers if not any(at in text for at in named))]
    passed = [words.check_run(run) for run in state.checks[-1:] if run.result == "passed" and (full or not failing)]
    to_do = [each.text for each in state.next_steps if each.source == "model"] or list(map(words.todo, state.todos))
    lines = [
        *style.row("Goal", "" if goal == state.wanted else goal, None if full else 1),
        *style.row("You last asked", state.wanted, two),
        *style.row("It last said", prose(reply) if full or state.request_answered else "", two),
        *style.row("In flight", state.step, two),
        *_rows("Failing", failing, style, None if full else 1, "yellow"),
        *_rows("Last check", passed, style, None if full else 1),
        *_rows("No result", [each.text for each in reversed(state.unreported)], style, None if full else 1),
        *_rows("Not verified", list(map(words.claim, state.unverified_claims)), style, None if full else 1, "yellow"),
        *_rows("Done", [*(each.text for each in state.finished), *state.done] if full else [], style, None),
        *_rows("Still to do", to_do, style, None if full else 3),
        *files("Edited", [path for path in state.files_touched if path not in own]),
        *files("Uncommitted", [*own, *filter(None, [words.others_uncommitted(state)])]),
    ]
    return style.section("Where things stood", lines)


def _is_unchecked(report: Report) -> bool:
    return any(item.workspace.status == "unchecked" for item in report.items)


def _points_title(report: Report) -> str:
    if _is_unchecked(report):
        return "In the transcript, not checked against a workspace"
    return "Minor points, not written down" if report.verdict == "discard" else "Not written down"


def _excerpts_title(report: Report) -> str:
    if _is_unchecked(report):
        return "Worth a look, and not checked against a workspace"
    opening = "Slight excerpts," if report.verdict == "discard" else "Worth a look, and"
    return f"{opening} not found in the workspace"


def _top_items(report: Report, style: Style, room: int) -> list[str]:
    """The most important that fit. Points come first, and then excerpts as they were said."""
    at_risk = sorted((item for item in report.items if item.at_risk), key=lambda item: not item.trusted)
    count = min(len(at_risk), MIN_ITEMS if report.verdict == "discard" else MAX_ITEMS)
    least = min(max(sum(item.trusted for item in at_risk), 1), MIN_ITEMS)
    while count > least and len(_both_grades(at_risk[:count], report, style)) >= room:
        count -= 1
    rest = "add --json" if report.forgotten else f"recover show {labels.short(report.session.id)}"
    footer = f"{len(at_risk) - count} more: {rest}." if len(at_risk) > count else ""
    return _both_grades(at_risk[:count], report, style) + style.paragraph(footer, 2, tone="dim")


def _both_grades(items: list[Item], report: Report, style: Style) -> list[str]:
    points = (item_in_brief(it, style, labels.source(it.evidence[0]).rjust(9)) for it in items if it.trusted)
    quoted = excerpts.conversation([it for it in items if not it.trusted], style, report.session.ended[:10])
    lines = style.section(_points_title(report), [line for point in points for line in point])
    return lines + style.section(_excerpts_title(report), quoted)


def _written_back(report: Report, style: Style) -> list[str]:
    done = report.written_back
    if done is None or not (done.items or report.complete):
        return []
    added = labels.counted([item for item in report.items if item.id in done.items])
    said = f"Added {added} to {done.target}" if done.items else "Nothing new to add."
    return style.section("Written back", style.paragraph(said, 2) + style.paragraph(done.warning, 2, tone="yellow"))


def _next_steps(report: Report, style: Style, *, full: bool = False) -> list[str]:
    session = report.session
    name = labels.short(session.id)
    steps = []
    stored = not report.forgotten  # only then does its id name anything
    if stored and (report.verdict != "discard" or session.ending != "finished"):
        if session.agent in RESUMABLE.values():
            steps.append((_resume(session), f"go on in a new {session.agent} session"))
        else:
            steps.append((_resume(session), "go on there, or name another agent"))
    if session.resume_command:
        steps.append((one_line(session.resume_command), "or try the old session" if steps else "reopen the session"))
    if stored and report.items and not full:
        steps.append((f"recover show {name}", "all of it, with ids"))
    if stored and report.verdict == "recover" and not report.written_back:
        steps.append((f"recover {name} --write-back docs/decisions.md", "keep these in the repo"))
    if stored and report.verdict != "discard" and report.extractor == "offline":
        if own := program_of(session.agent):
            steps.append((f"recover {name} --model {own.model}", f"have {own.title} read it"))
        else:
            steps.append(("recover setup", "choose who reads it closely"))
    # A command is never wrapped or clipped, and its purpose is a shell comment, so the whole line can be pasted.
    fitting = [columns(command) for command, purpose in steps if columns(command + purpose) + 6 <= style.width]
    lines = []
    for command, purpose in steps:
        line = f"  {pad(command, max(fitting, default=0))}  "
        if columns(line + purpose) + 2 <= style.width:
            lines.append(line + style.paint(f"# {purpose}", "dim"))
        else:
            lines.append(line.rstrip())
    return style.section("Next", lines)
