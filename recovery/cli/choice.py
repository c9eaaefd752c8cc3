"""Several sessions fit: a person chooses, and a script is told of the others."""

import sys

from recovery.cli.output import warn
from recovery.core.errors import UsageError
from recovery.operations.opening import Opened
from recovery.views.terminal.choice import render_choices, render_other
from recovery.views.terminal.style import Style


def choose(candidates: list[Opened], *, ask: bool) -> Opened:
    reports = [candidate.record.report for candidate in candidates]
    if len(candidates) == 1 or not (
        ask and all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr))
    ):
        for report in reports[1:]:
            warn(render_other(report))
        return candidates[0]
    print(render_choices(reports, Style.for_stream(sys.stderr)), file=sys.stderr)
    numbered = {str(number): candidate for number, candidate in enumerate(candidates, 1)}
    while True:
        print(f"Which one? [1-{len(candidates)}, Enter for 1] ", end="", file=sys.stderr, flush=True)
        if not (answer := sys.stdin.readline()):
            raise UsageError("No session was chosen. Run `recover ID` with one of the ids above.")
        if chosen := numbered.get(answer.strip() or "1"):
            print(file=sys.stderr)
            return chosen
