"""Merge archives from `recover export` into the store. What either side has forgotten is forgotten here."""

import argparse
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import recovery
from recovery.cli.output import DONE, FAILED, print_json, print_text, warn
from recovery.core.errors import StoreError
from recovery.memory import digest
from recovery.views.terminal.upkeep import render_imported


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", type=Path, nargs="+", metavar="FILE", help="an archive")
    parser.add_argument(
        "--forget-projects", action="store_true", help="also forget whole projects that it has forgotten"
    )


def run(arguments: argparse.Namespace) -> int:
    result = recovery.import_archives(arguments.files, forget_projects=arguments.forget_projects)
    with suppress(StoreError):  # the import is done, and this is only a cache
        digest.refresh()  # hooks never do
    for problem in result.problems:
        warn(problem)
    if arguments.json:
        print_json(asdict(result))
    else:
        print_text(render_imported(result))
    return FAILED if result.problems else DONE
