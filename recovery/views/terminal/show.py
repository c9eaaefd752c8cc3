"""What an id names, as text and as JSON."""

from dataclasses import asdict

from extractors.schema import Item
from recovery.memory.logbook import Entry
from recovery.views.markdown.handoff import render_handoff
from recovery.views.results.links import ShownLink
from recovery.views.results.show import Doc, Excerpt, Handoff, Logged, Shown, WholeSession
from recovery.views.terminal.docs import render_doc
from recovery.views.terminal.items import review_heading
from recovery.views.terminal.links import link_json, link_lines
from recovery.views.terminal.logged import entry_json, entry_lines, task_lines
from recovery.views.terminal.report import render_excerpt, render_session
from recovery.views.terminal.style import Style


def render_shown(shown: Shown, style: Style) -> str:
    match shown:
        case ShownLink():
            return "\n".join(link_lines(shown, style))
        case Logged(target, dismissed):
            heading = review_heading("dismissed", target.id, style) if dismissed else []
            lines = entry_lines(target, style) if isinstance(target, Entry) else task_lines(target, style)
            return "\n".join(heading + lines)
        case Doc(record):
            return render_doc(record.turns[0].text)
        case Handoff(record, budget, goal):
            return render_handoff(record.report, budget, goal)
        case WholeSession(record, successors):
            return render_session(record.report, style, successors)
        case Excerpt(record, part, successor):
            return render_excerpt(record.report, part, record.turns, style, successor)


def shown_json(shown: Shown) -> dict[str, object]:
    match shown:
        case ShownLink():
            return {"link": link_json(shown)}
        case Logged(target, _):
            return {"entry": entry_json(target)} if isinstance(target, Entry) else {"task": target._asdict()}
        case Doc(record):
            session, doc = record.report.session, record.report.doc
            about = {"id": record.id, "path": session.transcript, "title": session.title}
            return {"doc": about | (doc.model_dump() if doc else {}) | {"text": record.turns[0].text}}
        case Handoff(record, budget, goal):
            return {"session": record.id, "handoff": render_handoff(record.report, budget, goal)}
        case WholeSession(record, successors):
            items = [_linked(item, successors.get(item.id)) for item in record.report.items]
            return record.report.model_dump(mode="json") | {"items": items}
        case Excerpt(record, part, successor):
            entry = {"item": _linked(part, successor)} if isinstance(part, Item) else {"passage": asdict(part)}
            return {"session": record.report.session.model_dump(mode="json"), **entry}


def _linked(item: Item, successor: str | None) -> dict[str, object]:
    return item.model_dump(mode="json") | {"superseded_by": successor}
