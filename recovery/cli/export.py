"""Write the records and the log to one file, for `recover import` on another machine."""

import argparse
from dataclasses import asdict
from datetime import datetime
from pathlib import Path

import recovery
from recovery.cli.output import DONE, FAILED, print_json, print_text, warn
from recovery.views.terminal.upkeep import render_exported


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, nargs="?", metavar="FILE", help="default: recover-DATE.zip")
    parser.add_argument("--project", type=Path, metavar="DIR", help="only this project (default: all)")


def run(arguments: argparse.Namespace) -> int:
    file = arguments.file or f"recover-{datetime.now().astimezone().date()}.zip"
    result = recovery.export_archive(file, arguments.project)
    for problem in result.problems:
        warn(f"Left out: {problem}")
    if arguments.json:
        print_json(asdict(result))
    else:
        print_text(render_exported(result))
    return FAILED if result.problems else DONE
