"""Judge many sessions, and keep going past those that cannot be read."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from recovery.core.errors import TranscriptError
from recovery.core.options import Options
from recovery.operations import opening
from recovery.operations.triage.rows import judge_each, most_at_risk_first
from recovery.views.results.triage import Row


class Survey(NamedTuple):
    rows: list[Row]  # most at risk first
    problems: list[dict[str, str]]  # the `path` and `reason` of each file that was not read

    @property
    def complete(self) -> bool:
        return not self.problems and all(row.report.complete for row in self.rows)


def survey(
    paths: Sequence[Path] | None,
    options: Options,
    *,
    every_session: bool,
    timelines: bool,
    progress: Callable[[str, int, int | None], None],
) -> Survey:
    """Judge the sessions at `paths`: this project's if there are none, and the whole machine's for None."""
    problems: list[dict[str, str]] = []

    def note(path: Path, error: TranscriptError) -> None:
        problems.append({"path": str(path), "reason": str(error)})

    if paths is None:
        opened = opening.open_everything(note)
    else:
        opened = opening.open_paths(list(paths), note, options, every_session=every_session)
    rows = []
    for row in judge_each(opened, options, timelines=timelines):
        rows.append(row)
        progress("Judging sessions", len(rows), None)
    if not rows and not problems:
        raise TranscriptError(f"No session here has the id {options.session!r}. Leave out --session to list them.")
    return Survey(most_at_risk_first(rows), problems)
