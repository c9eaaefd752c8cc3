"""The public functions. Import them from `recovery`."""

from os import PathLike
from pathlib import Path

from recovery import pipeline
from recovery.options import Options
from recovery.report import Report


def triage(transcript: str | PathLike[str], options: Options | None = None) -> Report:
    """Judge a session offline, and store nothing."""
    return pipeline.triage(Path(transcript), options or Options())


def recover(transcript: str | PathLike[str], options: Options | None = None) -> Report:
    """Judge a session, extract what it knows, and record it. The next search indexes it."""
    return pipeline.recover(Path(transcript), options or Options()).report
