"""What the index holds of a project's repository. It keeps its statements together, as it does a session's rows."""

import json
from pathlib import Path

from recovery.memory import database, repository, stated_table
from recovery.search.as_items import as_item
from recovery.search.index.rows import Row
from recovery.search.wording import path_key, paths_in, with_parts
from recovery.workspace.stated.statement import Stated

PREFIX = "repository-"  # in place of a session's id, before the project's key


def stamps() -> dict[str, str]:
    """For each project whose repository states anything, a value that changes when that does."""
    with database.reading() as rows:
        return {PREFIX + project: stamp for project, stamp in stated_table.stamps(rows).items()}


def rows_of_repository(project: str) -> list[Row]:
    root = Path(repository.last_root(project))
    with database.reading() as rows:
        return [_row(each, project, root) for each in stated_table.stated_of(rows, project)]


def _row(stated: Stated, project: str, root: Path) -> Row:
    item, text = as_item(stated, root), "\n".join(filter(None, [stated.statement, stated.why, stated.topic]))
    files = dict.fromkeys([*stated.files, *[stated.place] * bool(stated.line), *paths_in(text)])
    return Row(
        id=stated.id,
        session=PREFIX + project,
        project=project,
        kind=stated.kind,
        transcript=str(item["transcript"]),
        date=str(item["date"]),
        text=with_parts(text),
        entry=json.dumps(item),
        is_point=stated.source != "commit",
        files="".join(f"\n{path_key(path)}" for path in files) + "\n",
    )
