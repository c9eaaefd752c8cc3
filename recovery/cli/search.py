"""Search the decisions, dead ends, constraints, open questions and conversations of recovered sessions."""

from pathlib import Path
from typing import Any

import click

from recovery.cli import flags
from recovery.cli.command import command
from recovery.cli.output import DONE, print_json, print_text, style, warn
from recovery.operations.index import queue
from recovery.search.filters import ARTICLE_TYPES, CONTEXT_TYPES, KINDS, Filters
from recovery.search.query import search
from recovery.views.terminal.search import render_results


@command(__doc__)
@click.argument("query", nargs=-1, help="a question, some words, or an exact identifier")
@click.option("--project", type=flags.FOLDER, metavar="DIR", help="search this project (default: the current one)")
@click.option("--all", "everywhere", is_flag=True, help="search every project")
@click.option("--kind", type=click.Choice(KINDS), help="only this kind of result")
@click.option("--article-type", type=click.Choice(ARTICLE_TYPES), help="only imported docs of this form")
@click.option("--context-type", type=click.Choice(CONTEXT_TYPES), help="only imported docs with this use")
@click.option("--file", type=flags.PATH, metavar="PATH", help="only what names this file or folder")
@click.option("--agent", metavar="NAME", help="only this agent's sessions, as in claude-code or codex")
@click.option("--branch", metavar="NAME", help="only sessions on this branch")
@click.option("--since", metavar="DAY", help="only from this day on, as in 2026-03-04")
@click.option("--until", metavar="DAY", help="only up to and including this day")
@click.option("--limit", type=flags.COUNT, default=10, metavar="N", help="at most N results (default: 10)")
def run(
    query: tuple[str, ...], project: Path | None, everywhere: bool, limit: int, as_json: bool, **narrowing: Any
) -> int:
    filters = Filters(project=None if everywhere else project or Path.cwd(), **narrowing)
    queue.drain()
    found = search(" ".join(query), filters, limit=limit)
    if as_json:
        print_json(found.model_dump(mode="json"))
        for note in found.notes:
            warn(note)
    else:
        print_text(render_results(found, style()))
    return DONE
