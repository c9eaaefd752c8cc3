"""Several sessions fit: a person chooses, and a script is told of the others."""

import sys

from recovery.cli import prompts
from recovery.cli.output import warn
from recovery.core.errors import UsageError
from recovery.operations.opening import Opened
from recovery.views.terminal.choice import render_choices, render_other
from recovery.views.terminal.style import Style


def choose(candidates: list[Opened], *, ask: bool) -> Opened:
    reports = [candidate.record.report for candidate in candidates]
    if len(candidates) == 1 or not (ask and prompts.can_ask() and sys.stdout.isatty()):
        for report in reports[1:]:
            warn(render_other(report))
        return candidates[0]
    print(render_choices(reports, Style.for_stream(sys.stderr)), file=sys.stderr)
    if not (number := prompts.pick_number("Which one?", len(candidates))):
        raise UsageError("No session was chosen. Run `recover ID` with one of the ids above.")
    print(file=sys.stderr)
    return candidates[number - 1]
