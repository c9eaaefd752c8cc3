"""The triage report as one page. Stored text travels as JSON, and the script only ever sets it as text."""

import base64
import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict
from datetime import datetime
from importlib.resources import files
from string import Template

from extractors.schema import Item
from recovery.core import labels
from recovery.core.text import clip, one_line, printable, prose
from recovery.store.report import Report
from recovery.views import words
from recovery.views.results.triage import Row, Setting, Timeline
from recovery.views.triage import phrases

TITLE_WIDTH = 160
STATE_WIDTH = 400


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
    blocks += [
        _block(f"data-{index}", _details(row.report, row.timeline)) for index, row in enumerate(rows) if row.timeline
    ]
    style, script = _template("css"), _template("js")
    policy = (
        f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; base-uri 'none'; form-action 'none'"
    )
    return Template(_template("html")).substitute(policy=policy, style=style, script=script, data="\n".join(blocks))


def _summary(row: Row) -> dict[str, object]:
    report, session = row.report, row.report.session
    return {
        "id": labels.short(session.id),
        "verdict": report.verdict,
        "risk": round(row.risk, 3),
        "title": clip(phrases.title(report), TITLE_WIDTH),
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


def _details(report: Report, timeline: Timeline) -> dict[str, object]:
    state = report.state
    facts = [
        ("Ending", words.ending(report.session)),
        ("Last asked", prose(state.last_request)),
        ("In flight", state.in_flight),
        *(("Still failing", blocker) for blocker in state.blockers),
        *(("Not verified", words.claim(claim)) for claim in state.unverified_claims),
        *(("Note", note) for note in (*report.problems, *report.doubts, *report.notes)),
        ("Transcript", report.session.transcript),
    ]
    return {
        "facts": [(label, clip(text, STATE_WIDTH)) for label, text in facts if text],
        "stretches": [asdict(each) | {"failure": clip(each.failure, TITLE_WIDTH)} for each in timeline.stretches],
        "items": [_item(item, settings) for item, settings in zip(report.items, timeline.settings, strict=True)],
    }


def _item(item: Item, settings: list[Setting]) -> dict[str, object]:
    said = [] if item.trusted else words.exchange(item)
    quotes = list(zip(item.evidence, settings, strict=True))
    return {
        "kind": labels.KINDS[item.kind] if item.trusted else "Excerpt",
        "by": item.by,
        "date": one_line(item.date),
        "line": item.evidence[0].line,
        "said": said,
        "statement": prose(item.statement),
        "reasons": [(label, prose(text)) for label, text in words.reasons(item) if item.trusted],
        "stretch": settings[0].stretch,
        "quotes": [
            {
                "source": labels.source(evidence),
                "parts": list(map(printable, (setting.before, evidence.quote, setting.after))),
            }
            for evidence, setting in (quotes if item.trusted else quotes[:1])
        ],
        "atRisk": item.at_risk,
        "standing": one_line(words.standing(item)),
        "passage": printable(item.workspace.passage),
    }


def _block(name: str, value: object) -> str:
    # Without a "<", nothing can end the element or open a comment in it.
    text = json.dumps(value, separators=(",", ":")).replace("<", r"\u003c")
    return f'<script type="application/json" id="{name}">{text}</script>'


def _template(suffix: str) -> str:
    return (files("recovery.views.html") / f"triage_page.{suffix}").read_text(encoding="utf-8")


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
