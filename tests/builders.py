"""Small records for the store's and the search's tests."""

import os
import subprocess
import sys
from pathlib import Path

from extractors.schema import Evidence, Item
from extractors.turns import Turn
from recovery.core.ids import item_id, session_id
from recovery.memory import write
from recovery.store.records import Record
from recovery.store.report import Project, Report, SessionInfo, State


def record(name, texts, items=None, *, project=None, trusted=True, **report):
    """A session with one agent turn a line. `items` maps a line to a statement that quotes the whole of it."""
    key = session_id("Test", name)
    info = SessionInfo(
        id=key,
        native_id=name,
        transcript=f"/logs/{name}.jsonl",
        format="test",
        agent="Test",
        ended="2026-03-04T10:00:00Z",
        turns=len(texts),
        ending="finished",
        ending_detail="",
        recoverability="clean_close",
    )
    found = [
        Item(
            id=item_id(key, None, line, 0),
            kind="decision",
            by="agent",
            statement=statement,
            trusted=trusted,
            evidence=[Evidence(line=line, quote=texts[line - 1])],
        )
        for line, statement in (items or {}).items()
    ]
    fields = {"verdict": "recover", "reason": "test", "project": project and Project(key=project, name=project)}
    turns = [Turn(line, "agent", text) for line, text in enumerate(texts, 1)]
    return Record(Report(session=info, state=State(), items=found, **fields | report), turns)


def start_python(code, **env):
    root = Path(__file__).parents[1]
    return subprocess.Popen(
        [sys.executable, "-c", code], cwd=root, env=os.environ | env, stdout=subprocess.PIPE, encoding="utf-8"
    )


def output_of(process):
    output, _ = process.communicate(timeout=300)
    assert process.returncode == 0
    return output.strip()


def save(made):
    """The record as it then stands."""
    return write.save(made).record
