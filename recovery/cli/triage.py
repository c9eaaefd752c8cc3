"""Say discard or recover for each session. Calls no model and stores nothing."""

import argparse
from pathlib import Path

import recovery
from recovery.cli import flags
from recovery.cli.output import DONE, FAILED, print_json, print_text, style, warn
from recovery.errors import TranscriptError
from recovery.views.report import render_verdict


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", type=Path, nargs="+", metavar="PATH", help="transcripts")
    flags.add_triage_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    reports, problems = [], []
    for path in arguments.paths:
        try:
            reports.append(recovery.triage(path, flags.options(arguments)))
        except TranscriptError as error:
            warn(str(error))
            problems.append({"path": str(path), "reason": str(error)})
    if arguments.json:
        print_json({"sessions": [report.model_dump(mode="json") for report in reports], "problems": problems})
    else:
        for report in reports:
            print_text(render_verdict(report, style()))
    return DONE if not problems and all(report.complete for report in reports) else FAILED
