"""A store of made-up sessions and log entries in one project, written in bulk, with its repository and transcripts."""

import json
import os
import random
import subprocess
import sys
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import accumulate
from pathlib import Path
from unittest.mock import patch

import numpy as np

from extractors.schema import Evidence, Item
from extractors.turns import Turn
from recovery.core.home import log_folder, records_folder
from recovery.core.ids import digest, item_id, session_id
from recovery.memory import events, ledger, logbook
from recovery.memory.projects.identity import project_at
from recovery.memory.standing import standing
from recovery.memory.sync import sync
from recovery.search.embedding import DIMENSIONS, Embedder, Vector
from recovery.search.index import log_rows, updating
from recovery.search.nearness import vectors
from recovery.store import log
from recovery.store.record import Record
from recovery.store.record_file import encode
from recovery.store.report import Report, SessionInfo, State
from recovery.transcripts.discovery.agents import variables
from recovery.transcripts.session import Todo
from recovery.workspace.project import Project

SESSIONS_A_DAY = 14
ENTRIES_A_SESSION = 4
ITEMS = 5  # points of a session
TRANSCRIPT_DAYS = 30  # after which the agent deletes one
LIVE_TURNS = 1000

_chance = random.Random(0)
_WORDS = ["".join(_chance.choices("abcdefghiklmnoprstu", k=_chance.randint(3, 9))) for _ in range(5000)]
_FREQUENCIES = list(accumulate(1 / (rank + 50) for rank in range(len(_WORDS))))  # as in prose, less its stop words
COMMON_WORDS = " ".join(_WORDS[rank] for rank in (10, 100, 1000))  # the first is in one statement of 20


def enter(scratch: Path) -> Path:
    """Make this folder the home of this process and its children. Returns the project's folder."""
    for name in (*variables(), "RECOVER_HOME", "RECOVER_CONFIG", "PYTHONDONTWRITEBYTECODE"):
        os.environ.pop(name, None)
    os.environ.setdefault("HF_HOME", str(Path.home() / ".cache" / "huggingface"))
    # The store is where platformdirs puts it, as it is for most users.
    os.environ.update(HOME=str(scratch), USERPROFILE=str(scratch))
    os.environ["RECOVER_HOOK_PATIENCE"] = "100"  # a busy machine must not cut a hook short
    if sys.platform == "win32":  # there its place does not follow the home folder
        os.environ["RECOVER_HOME"] = str(scratch / "store")
    return scratch / "project"


def build(scratch: Path, sessions: int) -> None:
    folder = _repository(enter(scratch))
    project, transcripts = project_at(folder), scratch / ".claude" / "projects" / "project"
    transcripts.mkdir(parents=True)
    for number in range(sessions + 1):
        native_id = f"{number:08x}-0000-4000-8000-000000000000"
        ended = datetime.now(UTC) - timedelta(days=(number + 1) / SESSIONS_A_DAY)
        if number < TRANSCRIPT_DAYS * SESSIONS_A_DAY:
            path = transcripts / f"{native_id}.jsonl"
            request = {"role": "user", "content": _sentence()}
            line = {"type": "user", "uuid": "1", "sessionId": native_id, "cwd": str(folder), "message": request}
            path.write_text(json.dumps(line) + "\n", encoding="utf-8")
            os.utime(path, (ended.timestamp(), ended.timestamp()))
        if number:  # the newest died, and is not stored
            record = _record(native_id, ended, project, died=number % 10 == 0)
            (records_folder() / f"{record.id}.jsonl").write_bytes(encode(record))
    _write_log(project.key, sessions * ENTRIES_A_SESSION)
    sync()
    why = "the kiosks run offline"
    logbook.add(project.key, "ruled_out", "Redis for the price cache", why=why, files=["module_1.py"])
    for status in ("pending", "in_progress", "completed") * 5:
        ledger.add(project.key, _sentence(), status=status, next_action=_sentence())
    _write_live_transcript(scratch / "live.jsonl")


def index() -> None:
    """Fill the search index of the store that was entered, if it has none. Made-up text gets a random vector."""
    if (filling := updating.Index()).folder.joinpath("manifest.json").exists():
        return
    chance, embed = np.random.default_rng(0), Embedder.embed

    def made_up(embedder: Embedder, text: str) -> Vector:
        vector = embed(embedder, text) if "Redis" in text else chance.normal(size=DIMENSIONS).astype(np.float32)
        return vector / np.linalg.norm(vector)

    with (
        patch.object(Embedder, "embed", made_up),
        patch.object(updating, "SESSIONS_A_COMMIT", 10**6),
        patch.object(log, "version", cache(log.version)),
        patch.object(log_rows, "stamps", cache(log_rows.stamps)),
    ):
        filling.update()
        vectors([each.statement for each in standing(project_at(Path.home() / "project").key).positions()])
    filling.compact()


def _write_log(project: str, entries: int) -> None:
    """A file a day. A fifth of the entries are an agent's, one in 50 replaces an earlier one, and as many are reviewed."""
    files, machine = defaultdict(list), digest("another machine")
    for number in range(entries):
        time = datetime.now(UTC) - timedelta(days=(entries - number) / ENTRIES_A_SESSION / SESSIONS_A_DAY)
        by = "agent" if number % 5 == 0 else "user"
        fields = {"kind": _chance.choice(logbook.KINDS), "text": _statement(), "why": _sentence(), "by": by}
        if number % 50 == 49:
            fields["replaces"] = [digest(events.LOGGED, number - 20)]
        lines = {events.LOGGED: fields}
        if number % 50 == 25:
            lines[events.AMENDMENT] = {"target": digest(events.LOGGED, number), "review": "confirmed"}
        path = log_folder() / f"{time.date()}-{machine}.jsonl"
        for kind, held in lines.items():
            when = time.isoformat(timespec="microseconds")
            files[path].append(log.encode(log.Entry(digest(kind, number), when, machine, kind, project, held, path)))
    for path, written in files.items():
        path.write_bytes(b"".join(written))


def _write_live_transcript(path: Path) -> None:
    """About 4 MB, most of it the output of tools."""
    parent = None
    with path.open("w", encoding="utf-8") as file:
        for number in range(LIVE_TURNS):
            call = {"type": "tool_use", "id": str(number), "name": "Bash", "input": {"command": "make"}}
            said = {"type": "text", "text": f"{_sentence()} in {number} ms."}
            result = {"type": "tool_result", "tool_use_id": str(number), "content": _sentence() * 40}
            for role, content in (("assistant", [said, call]), ("user", [result])):
                line = {"type": role, "uuid": f"{role}{number}", "parentUuid": parent, "sessionId": "live"}
                print(json.dumps(line | {"message": {"role": role, "content": content}}), file=file)
                parent = line["uuid"]


def _repository(folder: Path) -> Path:
    folder.mkdir()
    git = ["git", "-C", str(folder), "-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for number in range(200):
        (folder / f"module_{number}.py").write_text(_sentence(), encoding="utf-8")
    for arguments in (["init", "-q"], ["add", "."], *[["commit", "-q", "--allow-empty", "-m", _sentence()]] * 20):
        subprocess.run([*git, *arguments], check=True)
    return folder


def _record(native_id: str, ended: datetime, project: Project, *, died: bool) -> Record:
    key, texts = session_id("Claude Code", native_id), [_statement() for _ in range(ITEMS)]
    session = SessionInfo(
        id=key,
        native_id=native_id,
        transcript=f"/logs/{native_id}.jsonl",
        format="claude-code",
        agent="Claude Code",
        ended=ended.isoformat(),
        turns=ITEMS,
        ending="interrupted" if died else "finished",
        ending_detail="",
        recoverability="hung_after_reasoning" if died else "clean_close",
    )
    items = [
        Item(
            id=item_id(key, None, line, 0),
            kind="decision" if line % 2 else "constraint",
            by="agent",
            statement=text,
            why=_sentence(),
            trusted=True,
            evidence=[Evidence(line=line, quote=text)],
        )
        for line, text in enumerate(texts, 1)
    ]
    state = State(
        goal=_sentence(),
        last_request=_sentence(),
        todos=[Todo(_sentence(), "pending", 1)] if died else [],
        done=[_sentence(), _sentence()],
        files_touched=[f"module_{_chance.randrange(200)}.py" for _ in range(5)],
    )
    report = Report(session=session, project=project, verdict="recover", reason="", state=state, items=items)
    return Record(report, [Turn(line, "agent", text) for line, text in enumerate(texts, 1)])


def _statement() -> str:
    """One in four turns an option down."""
    return f"Use {_sentence(9)} instead of {_sentence(3)}" if _chance.random() < 0.25 else _sentence()


def _sentence(words: int = 14) -> str:
    return " ".join(_chance.choices(_WORDS, cum_weights=_FREQUENCIES, k=words))
