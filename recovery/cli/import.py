"""Merge archives from `recover export` into the store. What either side has forgotten is forgotten here."""

import argparse
from dataclasses import asdict
from pathlib import Path

import recovery
from recovery.cli.output import DONE, FAILED, print_json, print_text, warn
from recovery.views.upkeep import render_imported


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", type=Path, nargs="+", metavar="FILE", help="an archive")


def run(arguments: argparse.Namespace) -> int:
    result = recovery.import_archives(arguments.files)
    for problem in result.problems:
        warn(problem)
    if arguments.json:
        print_json(asdict(result))
    else:
        print_text(render_imported(result))
    return FAILED if result.problems else DONE
