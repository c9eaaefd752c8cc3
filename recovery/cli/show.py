"""Show a stored session in full, or an item or passage amid its conversation."""

import argparse
from dataclasses import asdict

from extractors.schema import Item
from recovery.cli import review
from recovery.cli.output import DONE, print_json, print_text, style
from recovery.memory import corrections, events
from recovery.operations import review as amendments
from recovery.search.successors import successors
from recovery.store.passages import Passage
from recovery.views.markdown.handoff import render_handoff
from recovery.views.terminal.docs import render_doc
from recovery.views.terminal.items import review_heading
from recovery.views.terminal.report import render_excerpt, render_session


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "id", metavar="ID", help="the id of a session, item, passage, doc, entry or task, or the start of one"
    )
    parser.add_argument(
        "--handoff", action="store_true", help="write the session's state for a fresh agent, in Markdown"
    )


def run(arguments: argparse.Namespace) -> int:
    if not arguments.handoff and (logged := amendments.find(arguments.id)):
        hidden = logged.target.id in events.dismissed(logged.project)
        review.show(logged.target, arguments, review_heading("dismissed", logged.target.id, style()) if hidden else [])
        return DONE
    record, found = corrections.find(arguments.id)
    report = record.report
    links = successors(report.project.key) if report.project else {}
    shown: dict[str, object]
    if report.doc:
        text = render_doc(record.turns[0].text)
        about = {"id": record.id, "path": report.session.transcript, "title": report.session.title}
        shown = {"doc": about | report.doc.model_dump() | {"text": record.turns[0].text}}
    elif arguments.handoff:
        text = render_handoff(report)
        shown = {"session": report.session.id, "handoff": text}
    elif found is None:
        text = render_session(report, style(), links)
        shown = report.model_dump(mode="json") | {"items": [_linked(item, links) for item in report.items]}
    else:
        text = render_excerpt(report, found, record.turns, style(), links.get(found.id))
        entry = {"passage": asdict(found)} if isinstance(found, Passage) else {"item": _linked(found, links)}
        shown = {"session": report.session.model_dump(mode="json"), **entry}
    if arguments.json:
        print_json(shown)
    else:
        print_text(text)
    return DONE


def _linked(item: Item, links: dict[str, str]) -> dict[str, object]:
    return item.model_dump(mode="json") | {"superseded_by": links.get(item.id)}
