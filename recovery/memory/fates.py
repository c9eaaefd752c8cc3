"""Keeps git's answers on which files were since deleted or rewritten, until another commit is checked out."""

import json
from collections.abc import Set

from recovery.memory import database, repository

Named = tuple[str, str]  # a file, and the day on which a point named it


def fates_of(project: str, named: Set[Named], *, hurried: bool) -> dict[Named, str]:
    """A `hurried` caller starts no git, and gets what was last found. Raises `GitError`."""
    root = None if hurried or not named else repository.checkout(project)
    head = repository.head_stamp(root) if root else ""
    with database.reading(hurried=hurried) as rows:
        query = "SELECT named, head, fate FROM fates WHERE project = ? AND named IN (SELECT value FROM json_each(?))"
        held = rows.execute(query, (project, json.dumps(list(map(json.dumps, named))))).fetchall()
    known = {tuple(json.loads(key)): fate for key, then, fate in held if not head or then == head}
    if root and head and (missing := named - known.keys()):
        from recovery.workspace.fates import fates

        found = fates(root, missing)
        with database.writing() as rows:
            values = ((project, json.dumps(key), head, fate) for key, fate in found.items())
            rows.executemany("REPLACE INTO fates VALUES (?, ?, ?, ?)", values)
        known |= found
    return known
