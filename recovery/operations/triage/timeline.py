"""The shape of a session, and where in it each item was said. Small enough to keep for thousands of sessions."""

from collections.abc import Sequence

from extractors.schema import Evidence, Item
from extractors.turns import Turn
from recovery.views.results.triage import Setting, Stretch, Timeline

STRETCHES = 90
CONTEXT_CHARS = 140
_REASONING = ("user", "agent", "thinking", "plan")


def trace(turns: Sequence[Turn], items: Sequence[Item]) -> Timeline:
    count = min(STRETCHES, len(turns))
    groups = [turns[len(turns) * index // count : len(turns) * (index + 1) // count] for index in range(count)]
    stretches, line = [], 1
    for group in groups:
        line = next((turn.line for turn in group if not turn.file), line)  # a subagent's file has its own lines
        words = sum(len(turn.text.split()) for turn in group if turn.role in _REASONING)
        failed = [turn.tool.target or turn.tool.name for turn in group if turn.tool and turn.tool.outcome == "failed"]
        stretches.append(Stretch(line, words, len(failed), failed[0] if failed else ""))
    spoken = [(index, turn) for index, group in enumerate(groups) for turn in group if turn.text]
    return Timeline(stretches, [[_setting(evidence, spoken) for evidence in item.evidence] for item in items])


def _setting(evidence: Evidence, spoken: list[tuple[int, Turn]]) -> Setting:
    start, end = evidence.offset, evidence.offset + len(evidence.quote)
    for stretch, turn in spoken:
        text = turn.text
        if text.startswith(evidence.quote, start) and (turn.file, turn.line_at(start)) == (
            evidence.file or "",
            evidence.line,
        ):
            before, after = text[:start], text[end:]
            if len(before) > CONTEXT_CHARS:
                before = "…" + before[-CONTEXT_CHARS:].split(" ", 1)[-1]
            if len(after) > CONTEXT_CHARS:
                after = after[:CONTEXT_CHARS].rsplit(" ", 1)[0] + "…"
            return Setting(stretch, before, after)
    return Setting()
