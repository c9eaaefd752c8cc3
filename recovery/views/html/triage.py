"""The triage report as one page. Stored text travels as JSON, and the script only ever sets it as text."""

import base64
import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import asdict
from datetime import datetime
from importlib.resources import files
from string import Template

from extractors.schema import Evidence, Item
from recovery.core import labels
from recovery.core.cutting import around
from recovery.core.text import clip, one_line, printable, prose
from recovery.views import words
from recovery.views.results.triage import Row, Setting, Spoken, Timeline
from recovery.views.triage import phrases

TITLE_WIDTH = 160
STATE_WIDTH = 400
_MARKDOWN_FILE = re.compile(r"\.(?:md[cx]?|markdown)(?::\d+)?$", re.IGNORECASE)


def render_page(rows: Sequence[Row], problems: Sequence[str], model: str) -> str:
    """The rows need their timelines."""
    overview = {
        "made": f"{datetime.now():%Y-%m-%d %H:%M}",
        "urgency": phrases.urgency(rows),
        "bill": phrases.bill(rows, model),
        "problems": list(map(one_line, problems)),
        "sessions": [_summary(row) for row in rows],
    }
    # A block for each session, so that the browser parses only those that are opened.
    blocks = [_block("overview", overview)]
    blocks += [_block(f"data-{index}", _details(row, row.timeline)) for index, row in enumerate(rows) if row.timeline]
    style, script = (
        _source("shared.css", "triage_page.css"),
        _source("shared.js", "triage_session.js", "triage_page.js"),
    )
    policy = (
        f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; base-uri 'none'; form-action 'none'"
    )
    return Template(_source("triage_page.html")).substitute(
        policy=policy, style=style, script=script, data="\n".join(blocks)
    )


def _summary(row: Row) -> dict[str, object]:
    report, session = row.report, row.report.session
    return {
        "id": labels.short(session.id),
        "verdict": report.verdict,
        "risk": round(row.risk, 3),
        "title": around(phrases.title(report), 0, 0, TITLE_WIDTH),
        "reason": phrases.reason(report),
        "project": phrases.project(report),
        "agent": one_line(session.agent),
        "ending": phrases.ENDINGS[session.ending],
        "ended": one_line(session.ended),
        "days": row.days_left,
        "deleted": phrases.deleted_in(row),
        "urgent": phrases.is_urgent(row),
        "tokens": row.cost and row.cost.tokens,
        "cost": phrases.price(row.cost),
    }


def _details(row: Row, timeline: Timeline) -> dict[str, object]:
    report, state = row.report, row.report.state
    facts = [
        ("Ending", words.ending(report.session)),
        ("Last asked", prose(state.last_request)),
        ("In flight", state.in_flight),
        *(("Still failing", blocker) for blocker in state.blockers),
        *(("Not verified", words.claim(claim)) for claim in state.unverified_claims),
        *(("Note", note) for note in (*report.problems, *report.doubts, *report.notes)),
    ]
    settings = dict(zip(map(id, report.items), timeline.settings, strict=True))
    points = [item for item in report.items if item.trusted]
    excerpts = labels.in_order_said(item for item in report.items if not item.trusted)
    # An exchange may open well before its quote.
    excerpts.sort(key=lambda item: (item.date, item.evidence[0].file or "", item.exchange[0].line))
    return {
        "command": row.command,
        "piped": report.session.transcript == "-",
        "facts": [(label, around(one_line(text), 0, 0, STATE_WIDTH)) for label, text in facts if text],
        "stretches": [asdict(each) | {"failure": clip(each.failure, TITLE_WIDTH)} for each in timeline.stretches],
        "items": [_item(item, settings[id(item)]) for item in (*points, *excerpts)],
    }


def _item(item: Item, settings: list[Setting]) -> dict[str, object]:
    """An excerpt has speakers and their words, and no kind, statement or reason: it claims nothing."""
    quotes = [_quote(evidence, setting) for evidence, setting in zip(item.evidence, settings, strict=True)]
    common = {
        "id": labels.short(item.id),
        "date": one_line(item.date),
        "stretch": settings[0].stretch,
        "status": item.workspace.status,
        "conflict": bool(item.workspace.conflict),
        "standing": one_line(words.standing(item)),
        "passage": printable(item.workspace.passage),
        "inMarkdown": bool(_MARKDOWN_FILE.search(item.workspace.where)),
    }
    if not item.trusted:
        said = [
            {"speaker": each.speaker, "text": printable(each.text), "note": later and f"later, {later}"}
            for each, later in labels.with_jumps(item)
        ]
        again = item.last_mention if (item.last_mention or 0) > item.exchange[-1].line else None
        return common | {"said": said, "place": labels.start(item), "again": again, "quotes": quotes[:1]}
    return common | {
        "kind": item.kind,
        "label": labels.KINDS[item.kind],
        "by": item.by,
        "review": item.review,
        "statement": prose(item.statement),
        "reasons": [(label, prose(text)) for label, text in words.reasons(item)],
        "quotes": quotes,
    }


def _quote(evidence: Evidence, setting: Setting) -> list[dict[str, object]]:
    """The turn that holds a quote, between its neighbours."""
    marked: dict[str, object] = {"quotes": [printable(evidence.quote)]}
    if not setting.own:
        lost = {"name": "No longer in the transcript", "note": labels.source(evidence)}
        return [{**lost, "text": printable(evidence.quote), **marked}]

    def shown(turn: Spoken) -> dict[str, object]:
        note = labels.source(evidence.model_copy(update={"line": turn.line}))
        said = {"speaker": turn.role, "name": labels.SPEAKERS[turn.role], "note": note, "text": printable(turn.text)}
        return {**said, **(marked if turn is setting.own else {})}

    return [shown(turn) for turn in (setting.before, setting.own, setting.after) if turn]


def _block(name: str, value: object) -> str:
    # Without a "<", nothing can end the element or open a comment in it.
    text = json.dumps(value, separators=(",", ":")).replace("<", r"\u003c")
    return f'<script type="application/json" id="{name}">{text}</script>'


def _source(*names: str) -> str:
    return "\n".join((files("recovery.views.html") / name).read_text(encoding="utf-8") for name in names)


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
