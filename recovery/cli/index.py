"""Store and index every agent's sessions, or those at the given paths. Only what is new is read."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

import recovery
from recovery.cli import flags
from recovery.cli.command import command
from recovery.cli.output import DONE, FAILED, WAITING, print_json, print_text, warn
from recovery.cli.progress import progress_bar
from recovery.core.text import plural
from recovery.operations.index import queue
from recovery.views.terminal.index import render_summary, summary_json


@command(__doc__)
@click.argument(
    "paths",
    type=flags.PATH,
    nargs=-1,
    metavar="[PATH]...",
    help="transcripts, folders of them, or projects (default: every agent's sessions on this machine)",
)
@click.option("--workspace", type=flags.FOLDER, metavar="DIR", help="their project's folder (default: each one's own)")
@click.option("--jobs", type=flags.COUNT, metavar="N", help="how many cores to use (default: all)")
@click.option("--rebuild", is_flag=True, help="build the search index anew from the stored records")
@flags.model
@click.option("--batch", is_flag=True, help="use the provider's batch API: half the price, answers within a day")
@flags.window
def run(
    paths: tuple[Path, ...],
    jobs: int | None,
    rebuild: bool,
    batch: bool,
    max_cost: float | None,
    max_tokens: int | None,
    as_json: bool,
    **given: Any,
) -> int:
    options, meter = flags.options(given), None
    if not given["model"]:  # the config file's model is for one session at a time, never for the whole machine
        options = replace(options, model="offline")
    if options.model != "offline" or batch:
        from recovery.cli.requests import Meter
        from recovery.operations.index.model_reading import open_stage

        stage = open_stage(options, max_cost, max_tokens, batch=batch)
        if stage:
            meter = Meter(stage)
            stage.announce = lambda _: None  # an estimate for each of many sessions would be noise
    with progress_bar() as progress:
        summary = recovery.index(
            paths,
            options,
            jobs=jobs,
            rebuild=rebuild,
            stage=meter.stage if meter else None,
            progress=progress,
        )
    queue.drain()  # afterwards, when most of it is known to be stored
    for problem in summary.problems:
        path, reason = problem["path"], problem["reason"]
        warn(reason if path in reason else f"{path}: {reason}")
    if sys.stderr.isatty() or summary.problems or (batch and summary.waiting):
        for note in summary.notes:
            warn(note)
        if meter:
            meter.tell_spend()
    if as_json:
        spend = {"spend": meter.fields()["spend"]} if meter else {}
        print_json(summary_json(summary) | spend)
    elif sys.stdout.isatty() or summary.problems or (summary.unplaced and summary.sessions):
        print_text(render_summary(summary))
    if summary.waiting and batch:
        warn(
            f"Waiting for {plural(len(summary.waiting), 'answer')} from {options.model}, which may take a day. "
            "Run the same command again to collect them."
        )
        return WAITING
    if summary.waiting:
        warn(
            f"Waiting for {plural(len(summary.waiting), 'answer')} in {options.model.partition(':')[2]}. "
            "Save the answer to each NAME.request.json as NAME.response.json, and run the same command again."
        )
        return WAITING
    return FAILED if summary.problems else DONE
