"""Search the decisions, dead ends, constraints, open questions and conversations of recovered sessions."""

import argparse
from pathlib import Path

from recovery.cli import flags
from recovery.cli.output import DONE, print_json, print_text, style, warn
from recovery.retrieval.query import KINDS, search
from recovery.views.search import render_results
from recovery.workspace.folder import Workspace


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("query", nargs="*", metavar="QUERY", help="a question, some words, or an exact identifier")
    parser.add_argument("--project", type=Path, metavar="DIR", help="search this project (default: the current one)")
    parser.add_argument("--all", action="store_true", help="search every project")
    parser.add_argument("--kind", choices=KINDS, help="only this kind of result")
    parser.add_argument("--limit", type=flags.count, default=10, metavar="N", help="at most N results (default: 10)")


def run(arguments: argparse.Namespace) -> int:
    project = None if arguments.all else Workspace(arguments.project or Path.cwd()).project.key
    found = search(" ".join(arguments.query), project=project, kind=arguments.kind, limit=arguments.limit)
    if arguments.json:
        print_json(found.model_dump(mode="json"))
        for note in found.notes:
            warn(note)
    else:
        print_text(render_results(found, style()))
    return DONE
