"""The words of each standing rule and little else, so that `check` reads in full only the few that bear on a text."""

import json
import sqlite3
from collections.abc import Sequence
from typing import Any, NamedTuple

from recovery.memory.entries import RULES
from recovery.memory.term_table import STANDS

_KINDS = ", ".join(f"'{kind}'" for kind in RULES)
_ENTRIES = f"""SELECT json_extract(body, '$[0]', '$[2]', '$[3]') FROM statements INDEXED BY statements_logged
               CROSS JOIN entries ON entries.number = entry
               WHERE statements.project = ? AND entry IS NOT NULL AND kind IN ({_KINDS}) AND NOT pending AND {STANDS}
               ORDER BY place DESC"""
_POINTS = """SELECT json_extract(body, '$.id', '$.kind', '$.statement', '$.rejected', '$.before', '$.questions', '$.settled')
             FROM points WHERE project = ?1 AND trusted = 1 AND id NOT IN (SELECT old FROM links WHERE project = ?1)
             ORDER BY ended DESC, session DESC, number"""


class RuleOutline(NamedTuple):
    id: str
    kind: str
    statement: str
    rejected: tuple[str, ...] = ()
    before: str = ""
    questions: Sequence[str] = ()
    settled: bool = False


def read(rows: sqlite3.Connection, project: str) -> list[RuleOutline]:
    """The entries that are not pending, newest first, and then the points, the latest session's first."""
    return [RuleOutline(*each) for each in _fields(rows, _ENTRIES, project)] + [
        RuleOutline(key, kind, statement, tuple([each["option"] for each in rejected]) if rejected else (), *rest)
        for key, kind, statement, rejected, *rest in _fields(rows, _POINTS, project)
        if kind in RULES
    ]


def _fields(rows: sqlite3.Connection, query: str, project: str) -> Any:
    """Parsed as one text, which is several times quicker than row by row."""
    return json.loads(f"[{','.join([fields for (fields,) in rows.execute(query, (project,))])}]")
