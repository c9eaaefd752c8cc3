"""Logged entries, and what a repository states, in the shape of a search result. This needs no index."""

import re
from collections.abc import Iterable
from pathlib import Path

from recovery.memory import logbook
from recovery.memory.positions import in_utc
from recovery.store import log
from recovery.workspace.stated.statement import Stated

_COMMIT_WORTH = 0.3  # where a rule or a decision record has 1: a commit tells of one moment
_ID = re.compile(rb'"id": ?"(\w+)"')


def as_item(stated: Stated, root: Path) -> dict[str, object]:
    """In the shape of a search result."""
    return {
        "id": stated.id,
        "kind": stated.kind,
        "by": "repository",
        "statement": stated.statement,
        "why": stated.why,
        "files": stated.files,
        "trusted": True,
        "score": _COMMIT_WORTH if stated.source == "commit" else 1.0,
        "date": in_utc(stated.time)[:10],
        "time": stated.time,
        "evidence": [{"line": stated.line or 1, "quote": stated.quote}],
        "session": "",
        "transcript": str(root / stated.place if stated.line else root),
        "source": stated.source,
        "where": stated.where,
    }


def as_items(entries: list[logbook.Entry]) -> list[dict[str, object]]:
    """In the shape of a search result. An entry is its own quote."""
    lines = _line_numbers({entry.log_file for entry in entries})
    return [
        {
            "id": entry.id,
            "kind": entry.kind,
            "by": entry.by,
            "statement": entry.text,
            "why": entry.why,
            "files": entry.files,
            "trusted": not entry.pending,
            "review": entry.review,
            "date": entry.time[:10],
            "evidence": [{"line": lines.get((entry.log_file, entry.id), 1), "quote": entry.text}],
            "session": "",
            "transcript": str(entry.log_file),
        }
        for entry in entries
    ]


def _line_numbers(paths: Iterable[Path]) -> dict[tuple[Path, str], int]:
    return {
        (path, found[1].decode()): number
        for path in paths
        for number, line in enumerate(log.lines(path), 1)
        if (found := _ID.search(line))
    }
