"""The public functions. Import them from `recovery`."""

from collections.abc import Callable, Iterable, Iterator
from os import PathLike
from pathlib import Path

from extractors.llm import PendingError as PendingError
from extractors.llm.budget import Budget as Budget
from extractors.schema import Item as Item
from recovery import pipeline
from recovery.core.errors import TranscriptError
from recovery.core.options import Options
from recovery.operations import opening
from recovery.operations.opening import Opened
from recovery.stages.model.stage import ModelStage
from recovery.store.report import Report


def find_crashed(options: Options | None = None, warn: Callable[[str], None] = lambda _: None) -> list[Opened]:
    """The project's session that most likely just died, then any that come close. Pass one to `recover`."""
    return opening.open_likeliest(_project(options), warn)


def triage(transcript: str | PathLike[str], options: Options | None = None) -> Report:
    """Judge a session offline, and store nothing."""
    options = options or Options()
    return pipeline.triage(opening.open_file(Path(transcript), options.session), options)


def triage_all(
    paths: Iterable[str | PathLike[str]],
    on_problem: Callable[[Path, TranscriptError], None],
    options: Options | None = None,
    *,
    every_session: bool = False,
) -> Iterator[Report]:
    """Judge files and folders; with no paths, the project's sessions. One bad file does not stop the rest."""
    options = options or Options()
    for opened in opening.open_paths([Path(path) for path in paths], on_problem, options, every_session=every_session):
        info = opened.record.report.session
        if not options.session or any(key.startswith(options.session) for key in (info.id, info.native_id)):
            yield pipeline.triage(opened, options)


def find_session(session: str | PathLike[str] | Opened | None = None, options: Options | None = None) -> Opened:
    """Read a transcript, or the session with an id or the start of one. Left out, it is the first of `find_crashed`."""
    options = options or Options()
    session = session or options.session or find_crashed(options)[0]
    if isinstance(session, Opened):
        return session
    return opening.open_named(Path(session), options.session, _project(options))


def recover(
    session: str | PathLike[str] | Opened | None = None, options: Options | None = None, stage: ModelStage | None = None
) -> Report:
    """Judge a session, named as for `find_session`, extract what it knows, and record it. The next search indexes it.

    `stage` takes the place of the model in `options`: pass one to share a budget, or to answer the requests yourself.
    """
    return pipeline.recover(find_session(session, options), options or Options(), stage)


def _project(options: Options | None) -> Path:
    return (options and options.workspace) or Path.cwd()
