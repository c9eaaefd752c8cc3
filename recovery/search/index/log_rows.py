"""What the index holds of the log. It keeps a project's entries of one file together, as it does a session's rows."""

import json
import re
from collections.abc import Iterable
from pathlib import Path

from recovery.memory import database, entry_table, logbook
from recovery.memory.standing import Standing
from recovery.memory.sync import sync
from recovery.search.embedding import can_embed
from recovery.search.index.rows import Row
from recovery.search.wording import path_key, paths_in, with_parts
from recovery.store import log

PREFIX = "log-"  # in place of a session's id, before the project's key, a slash and the file's name

_ID = re.compile(rb'"id": ?"(\w+)"')


def stamps() -> dict[str, str]:
    """For each project's part of each file of the log, a value that changes when its entries do."""
    sync(thorough=False)
    with database.reading() as rows:
        return {f"{PREFIX}{project}/{file}": stamp for (project, file), stamp in entry_table.stamps(rows).items()}


def rows_of_log(part: str) -> list[Row]:
    """Of one of the parts that `stamps` has just named."""
    project, _, file = part.removeprefix(PREFIX).rpartition("/")
    entries = Standing(project, "", hurried=False).every_entry_in(file)
    rows = []
    for entry, item in zip(entries, as_items(entries), strict=True):
        text = "\n".join(filter(None, [entry.text, entry.why, *entry.files]))
        row = Row(
            id=entry.id,
            session=part,
            project=project,
            kind=entry.kind,
            transcript=str(entry.log_file),
            date=entry.time[:10],
            text=with_parts(text),
            entry=json.dumps(item),
            wants_vector=can_embed(entry.text),
            files="".join(f"\n{path_key(path)}" for path in dict.fromkeys([*entry.files, *paths_in(text)])) + "\n",
        )
        rows.append(row)
    return rows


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
