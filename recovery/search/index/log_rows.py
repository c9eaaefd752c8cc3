"""What the index holds of the log. It keeps a project's entries of one file together, as it does a session's rows."""

import json

from recovery.memory import database, entry_table
from recovery.memory.standing import Standing
from recovery.memory.sync import sync
from recovery.search.as_items import as_items
from recovery.search.index.rows import Row
from recovery.search.wording import path_key, paths_in, with_parts

PREFIX = "log-"  # in place of a session's id, before the project's key, a slash and the file's name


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
            is_point=True,
            files="".join(f"\n{path_key(path)}" for path in dict.fromkeys([*entry.files, *paths_in(text)])) + "\n",
        )
        rows.append(row)
    return rows
