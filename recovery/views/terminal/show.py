"""What an id names, as text and as JSON."""

from dataclasses import asdict

from extractors.schema import Item
from recovery.core.labels import short
from recovery.memory.logbook import Entry
from recovery.views import words
from recovery.views.markdown.handoff import render_handoff
from recovery.views.results.links import ShownLink
from recovery.views.results.show import Doc, Excerpt, FilesSince, Handoff, InRepository, Logged, Shown, WholeSession
from recovery.views.terminal.docs import render_doc
from recovery.views.terminal.items import review_heading
from recovery.views.terminal.links import link_json, link_lines
from recovery.views.terminal.logged import entry_json, entry_lines, task_lines
from recovery.views.terminal.report import render_excerpt, render_session
from recovery.views.terminal.runs import run_lines
from recovery.views.terminal.stated import stated_json, stated_lines
from recovery.views.terminal.style import Style


def render_shown(shown: Shown, style: Style) -> str:
    since = _files_since(shown)
    remarks = [*(f"{short(key)}: {words.files_since(files)}" for key, files in since.of.items()), since.problem]
    lines = [line for remark in remarks for line in style.paragraph(remark, tone="yellow")]
    return "\n\n".join(filter(None, [_text(shown, style), "\n".join(lines)]))


def shown_json(shown: Shown) -> dict[str, object]:
    since = _files_since(shown)
    return _fields(shown, since.of) | ({"notes": [since.problem]} if since.problem else {})


def _files_since(shown: Shown) -> FilesSince:
    return shown.since if isinstance(shown, InRepository | Logged | WholeSession | Excerpt) else FilesSince({})


def _text(shown: Shown, style: Style) -> str:
    match shown:
        case InRepository(stated):
            return "\n".join(stated_lines(stated, style))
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
            story = style.section("What came of it", run_lines(shown.run, style, None) if shown.run else [])
            return "\n".join([render_excerpt(record.report, part, record.turns, style, successor), *story])


def _fields(shown: Shown, since: dict[str, dict[str, str]]) -> dict[str, object]:
    def files(key: str) -> dict[str, object]:
        return {"files_since": since.get(key, {})}

    def linked(item: Item, successor: str | None) -> dict[str, object]:
        return item.model_dump(mode="json") | {"superseded_by": successor} | files(item.id)

    match shown:
        case InRepository(stated):
            return {"stated": stated_json(stated) | files(stated.id)}
        case ShownLink():
            return {"link": link_json(shown)}
        case Logged(target, _):
            return (
                {"entry": entry_json(target) | files(target.id)}
                if isinstance(target, Entry)
                else {"task": target._asdict()}
            )
        case Doc(record):
            session, doc = record.report.session, record.report.doc
            about = {"id": record.id, "path": session.transcript, "title": session.title}
            return {"doc": about | (doc.model_dump() if doc else {}) | {"text": record.turns[0].text}}
        case Handoff(record, budget, goal):
            return {"session": record.id, "handoff": render_handoff(record.report, budget, goal)}
        case WholeSession(record, successors):
            items = [linked(item, successors.get(item.id)) for item in record.report.items]
            return record.report.model_dump(mode="json") | {"items": items}
        case Excerpt(record, part, successor):
            entry = {"item": linked(part, successor)} if isinstance(part, Item) else {"passage": asdict(part)}
            entry |= {"run": shown.run.model_dump(mode="json")["run"]} if shown.run else {}
            return {"session": record.report.session.model_dump(mode="json"), **entry}
