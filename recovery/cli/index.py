"""Store and index every agent's sessions, or those at the given paths. Only what is new is read."""

import argparse
import sys
from dataclasses import fields, replace
from pathlib import Path

import recovery
from recovery.cli import flags
from recovery.cli.output import DONE, FAILED, print_json, print_text, warn
from recovery.core.text import plural
from recovery.operations.index import queue
from recovery.operations.index.summary import Summary

_CLEAR_LINE = "\r" + " " * 40 + "\r"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        type=Path,
        nargs="*",
        metavar="PATH",
        help="transcripts, folders of them, or projects (default: every agent's sessions on this machine)",
    )
    parser.add_argument(
        "--workspace", type=Path, metavar="DIR", help="their project's folder (default: each one's own)"
    )
    parser.add_argument("--jobs", type=flags.count, metavar="N", help="how many cores to use (default: all)")
    parser.add_argument("--rebuild", action="store_true", help="build the search index anew from the stored records")
    flags.add_model_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    options, meter = flags.options(arguments), None
    if not arguments.model:  # the config file's model is for one session at a time, never for the whole machine
        options = replace(options, model="offline")
    if options.model != "offline":
        from recovery.cli.requests import Meter
        from recovery.operations.index.model_reading import open_stage

        stage = open_stage(options, arguments.max_cost, arguments.max_tokens)
        if stage:
            meter = Meter(stage)
            stage.announce = lambda _: None  # an estimate for each of many sessions would be noise
    summary = recovery.index(
        arguments.paths,
        options,
        jobs=arguments.jobs,
        rebuild=arguments.rebuild,
        stage=meter.stage if meter else None,
        progress=_show_progress,
    )
    queue.drain()  # afterwards, when most of it is known to be stored
    for problem in summary.problems:
        path, reason = problem["path"], problem["reason"]
        warn(reason if path in reason else f"{path}: {reason}")
    if sys.stderr.isatty() or summary.problems:
        for note in summary.notes:
            warn(note)
        if meter:
            meter.tell_spend()
    if arguments.json:
        spend = {"spend": meter.fields()["spend"]} if meter else {}
        print_json(_fields(summary) | spend)
    elif sys.stdout.isatty() or summary.problems:
        print_text(_describe(summary))
    if summary.waiting:
        from recovery.cli.requests import WAITING

        warn(
            f"Waiting for {plural(len(summary.waiting), 'answer')} in {options.model.partition(':')[2]}. "
            "Save the answer to each NAME.request.json as NAME.response.json, and run the same command again."
        )
        return WAITING
    return FAILED if summary.problems else DONE


def _show_progress(doing: str, done: int, total: int) -> None:
    if sys.stderr.isatty():
        print(
            _CLEAR_LINE + (f"{doing}: {done} of {total}" if done < total else ""), end="", file=sys.stderr, flush=True
        )


def _fields(summary: Summary) -> dict[str, object]:
    values = {field.name: getattr(summary, field.name) for field in fields(summary)}
    return {"found": summary.found} | values | {"waiting": [request.name for request in summary.waiting]}


def _describe(summary: Summary) -> str:
    lines = []
    if summary.found:
        lines.append(
            f"{plural(summary.found, 'transcript')}: {summary.indexed} indexed, {summary.unchanged} unchanged, "
            f"{summary.skipped} skipped{' (--json says why)' if summary.skipped else ''}, {summary.failed} failed."
        )
    if summary.rechecked:
        lines.append(f"{plural(summary.rechecked, 'session')} checked again after new commits.")
    if summary.read_by_model:
        lines.append(f"{plural(summary.read_by_model, 'session')} read by the model.")
    if summary.rebuilt:
        lines.append("The search index was rebuilt.")
    return "\n".join(lines) or "No transcript was found. `recover doctor` shows where recover looks."
