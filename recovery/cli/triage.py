"""Say discard or recover for each session. Calls no model and stores nothing."""

import argparse
from pathlib import Path

import recovery
from recovery.cli import flags
from recovery.cli.output import DONE, FAILED, print_json, print_text, style, warn
from recovery.errors import TranscriptError
from recovery.views.report import render_verdict
from recovery.views.words import short


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        type=Path,
        nargs="*",
        metavar="PATH",
        help="transcripts, folders of them, or projects (default: this project)",
    )
    flags.add_triage_flags(parser)
    parser.add_argument("--every-session", action="store_true", help="every session in a file, not only the latest")


def run(arguments: argparse.Namespace) -> int:
    reports, problems = [], []

    def note(path: Path, error: TranscriptError) -> None:
        warn(str(error))
        problems.append({"path": str(path), "reason": str(error)})

    options = flags.options(arguments)
    for report in recovery.triage_all(arguments.paths, note, options, every_session=arguments.every_session):
        reports.append(report)
        if not arguments.json:
            print_text(render_verdict(report, style()))
            for text in report.notes:
                warn(f"{short(report.session.id)}: {text}")
    if not reports and not problems:
        raise TranscriptError(f"No session here has the id {options.session!r}. Leave out --session to list them.")
    if arguments.json:
        print_json({"sessions": [report.model_dump(mode="json") for report in reports], "problems": problems})
    return DONE if not problems and all(report.complete for report in reports) else FAILED
