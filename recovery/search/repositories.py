"""The repository's part in a search: what it states now, and what became of the files that the results name."""

import json
from collections import defaultdict
from collections.abc import Iterable

from recovery.memory import database, stated_table
from recovery.memory.standing import Standing, standing
from recovery.search.results import SearchResult


def look_at_repositories(projects: list[str] | None) -> dict[str, Standing]:
    """Take in what changed in these projects' repositories; with None, in each one that has stated anything."""
    if projects is None:
        with database.reading() as rows:
            projects = list(stated_table.stamps(rows))
    memories = {project: standing(project, thorough=False) for project in projects}
    for memory in memories.values():
        memory.look_at_repository()
    return memories


def mark_files_since(results: list[SearchResult], memories: dict[str, Standing]) -> list[str]:
    """Returns notes on what could not be found out, now or by the look at these `memories`."""
    naming = {result.id: result for result in results if result.files and result.trusted}
    by_project = defaultdict(list)
    for key, project in _projects_holding(naming).items():
        by_project[project].append(naming[key])
    memories = {
        project: standing(project, thorough=False) for project in by_project.keys() - memories.keys()
    } | memories
    for project, own in by_project.items():
        for key, files in memories[project].files_since((each.id, each.date, each.files) for each in own).items():
            naming[key].files_since = files  # type: ignore[assignment]
    return list(dict.fromkeys(filter(None, (memory.caveat() for memory in memories.values()))))


def _projects_holding(ids: Iterable[str]) -> dict[str, str]:
    """The project of each trusted point, entry or repository's statement with one of these ids, as of the last sync."""
    among = "id IN (SELECT value FROM json_each(?1)) AND project != ''"
    query = " UNION ".join(f"SELECT id, project FROM {table} WHERE {among}" for table in ("statements", "stated"))
    with database.reading() as rows:
        return dict(rows.execute(query, (json.dumps(list(ids)),)))
