"""A record as JSON Lines: a header, the report, then one line a turn."""

import io
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import jsonlines
from pydantic import BaseModel, Field, TypeAdapter

from extractors.turns import Turn
from recovery.core.errors import StoreError
from recovery.core.files import require_file
from recovery.core.redaction.version import covers_rules, rules_in_force
from recovery.store.record import Record
from recovery.store.regrading import regraded
from recovery.store.report import Report

RECORD_VERSION = 1

_TURNS = TypeAdapter(list[Turn])


class _Header(BaseModel):
    format_version: int = RECORD_VERSION
    turns: int  # so that a file cut at the end of a line does not pass for a shorter session
    model_read_to: int = 0
    redacted_by: list[str] = []
    graded: bool = Field(default=False, description="Without it, the offline items are read as excerpts.")


def encode(record: Record) -> bytes:
    content = io.BytesIO()
    with jsonlines.Writer(content, dumps=_dumps) as writer:
        writer.write(
            _Header(
                turns=len(record.turns), model_read_to=record.model_read_to, redacted_by=rules_in_force(), graded=True
            ).model_dump()
        )
        writer.write(record.report.model_dump())
        writer.write_all(_TURNS.dump_python(record.turns, exclude_defaults=True))
    return content.getvalue()


def is_outdated(path: Path) -> bool:
    """Whether a redaction rule has been added since it was written."""
    with _opened(path) as (header, _):
        return not covers_rules(header.redacted_by)


def read_report(path: Path) -> Report:
    """For what it says of the session. Only `read_record` has the turns that tell an old excerpt's speaker."""
    with _opened(path) as (header, lines):
        report = Report.model_validate(lines.read())
    return report if header.graded else regraded(Record(report, [], header.model_read_to)).report


def read_record(path: Path) -> Record:
    with _opened(path) as (header, lines):
        report = Report.model_validate(lines.read())
        turns = _TURNS.validate_python(list(lines))
    if len(turns) != header.turns:
        raise _damaged(path)
    record = Record(report, turns, header.model_read_to)
    return record if header.graded else regraded(record)


def _dumps(value: Any) -> bytes:
    # Half of a surrogate pair, which a cut-off emoji leaves behind, has no UTF-8 form.
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")


@contextmanager
def _opened(path: Path) -> Iterator[tuple[_Header, jsonlines.Reader]]:
    try:
        # An archive's member comes as a `zipfile.Path`.
        with (
            (require_file(path) if isinstance(path, Path) else path).open("rb") as file,
            jsonlines.Reader(file) as lines,
        ):
            header = lines.read(type=dict)
            if header["format_version"] > RECORD_VERSION:
                raise StoreError(f"{path} was written by a newer version of recover. Upgrade recover to read it.")
            yield _Header.model_validate(header), lines
    except (jsonlines.Error, EOFError, KeyError, TypeError, ValueError) as error:
        raise _damaged(path) from error
    except OSError as error:
        raise StoreError(f"Cannot read {path} ({error.strerror}). Check its permissions.") from error


def _damaged(path: Path) -> StoreError:
    return StoreError(f"The record {path} is damaged. Restore it, or move it aside and recover its transcript again.")
