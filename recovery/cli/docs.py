"""Keep Markdown docs whole in the store, behind search. The files themselves are not touched."""

import argparse
from pathlib import Path

from recovery.cli import flags
from recovery.cli.output import DONE, FAILED, print_json, print_text
from recovery.operations.docs.importing import import_docs
from recovery.views.terminal.docs import render_import


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", choices=["import"])
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="a Markdown file, or a folder of them")
    parser.add_argument("--dry-run", action="store_true", help="say what would be imported, and store nothing")
    parser.add_argument("--limit", type=flags.count, metavar="N", help="at most N new or changed docs")


def run(arguments: argparse.Namespace) -> int:
    report = import_docs(arguments.paths, dry_run=arguments.dry_run, limit=arguments.limit)
    if arguments.json:
        print_json(report.model_dump(mode="json"))
    else:
        print_text(render_import(report))
    return FAILED if report.failed else DONE
