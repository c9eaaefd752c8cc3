"""Points, excerpts, links, sessions and turns as the plain values that the review page draws."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

from extractors.schema import Evidence, Item
from extractors.turns import Turn
from recovery.core import labels
from recovery.core.text import clip, prose
from recovery.memory.entries import Entry
from recovery.memory.link_log import Link
from recovery.memory.points import Point, SessionFacts
from recovery.memory.positions import Position
from recovery.views import words
from recovery.views.triage.phrases import ENDINGS

Card = dict[str, Any]

_TITLE_WIDTH = 160


def of_item(item: Item, session: str) -> Card:
    """An excerpt has speakers and their words, and no kind, statement or reason: it claims nothing."""
    check = item.workspace
    card: Card = {"id": item.id, "session": session, "date": item.date, "review": item.review}
    card["quote"] = item.evidence[0].quote
    card["workspace"] = {"words": words.standing(item), "atRisk": item.at_risk or bool(check.conflict)}
    card["workspace"]["passage"] = check.passage
    if not item.trusted:
        said = [{"speaker": it.speaker, "text": it.text, "later": later} for it, later in labels.with_jumps(item)]
        return card | {
            "grade": "excerpt",
            "said": said,
            "marked": item.statement,  # what confirming would make a point of
            "draft": {"statement": prose(item.statement), "kind": item.kind},
        }
    about = {"kind": item.kind, "by": item.by, "statement": item.statement, "why": item.why, "files": item.files}
    options = [("rejected", f"{it.option}: {it.why}" if it.why else it.option) for it in item.rejected]
    reasons = [row for each in words.reasons(item) for row in (options if each[0] == "rejected" else [each])]
    return card | about | {"grade": "point", "reasons": reasons}


def of_point(point: Point) -> Card:
    return of_item(Item.model_validate(point), point["session"]) | {"time": point["time"], "repeats": point["repeats"]}


def of_entry(entry: Entry) -> Card:
    return of_position(Position.of_entry(entry)) | {"review": entry.review, "pending": entry.pending}


def of_position(it: Position) -> Card:
    reasons = [(label, text) for label, text in (("why", it.why), ("rejected", "; ".join(it.rejected))) if text]
    about = {"kind": it.kind, "by": it.by, "statement": it.statement, "why": it.why, "files": it.files}
    place = {"session": it.session, "where": it.where, "date": it.time[:10], "time": it.time}
    quote = "" if it.quote == it.statement else it.quote
    return {"id": it.id, "grade": "point", "reasons": reasons, "quote": quote, **about, **place}


def of_link(link: Link, sides: Mapping[str, Position]) -> Card:
    about = {"id": link.id, "relation": link.relation, "by": link.by, "why": link.why, "disputed": link.disputed}
    both = {"later": of_position(sides[link.later]), "earlier": of_position(sides[link.earlier])}
    return {"grade": "link", **about, **both}


def title(name: str, goal: str) -> str:
    return clip(prose(name or goal), _TITLE_WIDTH) or "(no title)"


def of_session(facts: SessionFacts) -> Card:
    excerpts = facts["excerpts_at_risk"]
    return {
        "grade": "session",
        "id": facts["id"],
        "title": title(facts["title"], facts["goal"]),
        "verdict": facts["verdict"],
        "date": facts["ended"][:10],
        "agent": facts["agent"],
        "branch": facts["branch"],
        "ending": ENDINGS[facts["ending"]],
        "atRisk": labels.tally(facts["at_risk"] - excerpts, excerpts) if facts["at_risk"] else "",
    }


def blocks_of(turns: Sequence[Turn]) -> list[list[Turn]]:
    """Each turn with words is a block, and so is each run of tool calls, which would otherwise bury them."""
    shown = (turn for turn in turns if turn.tool or turn.text.strip() or turn.event in ("interrupted", "compacted"))
    blocks = []
    for is_tool, run in groupby(shown, key=lambda turn: bool(turn.tool)):
        own = list(run)
        blocks += [own] if is_tool else [[turn] for turn in own]
    return blocks


def block_with(evidence: Evidence, blocks: Sequence[list[Turn]]) -> int | None:
    """The number of the block that holds a quote: the last that has its words and starts no later than its line."""
    fits = [
        (turn.file == (evidence.file or "") and turn.line <= evidence.line, number)
        for number, block in enumerate(blocks)
        for turn in block
        if evidence.quote in turn.text or (turn.tool and evidence.quote in f"{turn.tool.target}\n{turn.tool.output}")
    ]
    return max(fits)[1] if fits else None


def of_block(block: list[Turn]) -> Card:
    turn = block[0]
    if turn.tool:
        calls = (each.tool for each in block if each.tool)
        return {
            "calls": [
                {"name": it.name, "target": it.target, "outcome": it.outcome, "output": it.output} for it in calls
            ]
        }
    if turn.role == "event":
        return {"event": turn.text or str(turn.event)}
    place = labels.source(Evidence(line=turn.line, quote="", file=turn.file))
    notes = (place, turn.time[:16].replace("T", " "), "on a branch that was rewound" if turn.abandoned else "")
    said = {"speaker": turn.role, "name": labels.SPEAKERS[turn.role], "text": turn.text, "asked": turn.asked}
    return said | {"note": " · ".join(filter(None, notes))}
