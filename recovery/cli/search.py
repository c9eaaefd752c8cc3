"""Search the decisions, dead ends, constraints, open questions and conversations of recovered sessions."""

import argparse
from dataclasses import fields
from pathlib import Path

from recovery.cli import flags
from recovery.cli.output import DONE, print_json, print_text, style, warn
from recovery.operations.index import queue
from recovery.search.filters import ARTICLE_TYPES, CONTEXT_TYPES, KINDS, Filters
from recovery.search.query import search
from recovery.views.terminal.search import render_results


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("query", nargs="*", metavar="QUERY", help="a question, some words, or an exact identifier")
    parser.add_argument("--project", type=Path, metavar="DIR", help="search this project (default: the current one)")
    parser.add_argument("--all", action="store_true", help="search every project")
    parser.add_argument("--kind", choices=KINDS, help="only this kind of result")
    parser.add_argument("--article-type", choices=ARTICLE_TYPES, help="only imported docs of this form")
    parser.add_argument("--context-type", choices=CONTEXT_TYPES, help="only imported docs with this use")
    parser.add_argument("--file", type=Path, metavar="PATH", help="only what names this file or folder")
    parser.add_argument("--agent", metavar="NAME", help="only this agent's sessions, as in claude-code or codex")
    parser.add_argument("--branch", metavar="NAME", help="only sessions on this branch")
    parser.add_argument("--since", metavar="DAY", help="only from this day on, as in 2026-03-04")
    parser.add_argument("--until", metavar="DAY", help="only up to and including this day")
    parser.add_argument("--limit", type=flags.count, default=10, metavar="N", help="at most N results (default: 10)")


def run(arguments: argparse.Namespace) -> int:
    chosen = {field.name: vars(arguments).get(field.name) for field in fields(Filters)}
    chosen["project"] = None if arguments.all else arguments.project or Path.cwd()
    queue.drain()
    found = search(" ".join(arguments.query), Filters(**chosen), limit=arguments.limit)
    if arguments.json:
        print_json(found.model_dump(mode="json"))
        for note in found.notes:
            warn(note)
    else:
        print_text(render_results(found, style()))
    return DONE
