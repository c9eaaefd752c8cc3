"""Time the commands that run at the start of a session against a bare Python, with 1,000 sessions stored.

Usage: python benchmarks/startup.py. It exits 1 if one is over the limit. To time another, add it to `COMMANDS`.
"""

import json
import os
import random
import statistics
import subprocess
import sys
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from extractors.schema import Evidence, Item
from extractors.turns import Turn
from recovery.core.home import records_folder
from recovery.core.ids import item_id, session_id
from recovery.memory import ledger, logbook
from recovery.memory.projects.identity import project_at
from recovery.memory.sync import sync
from recovery.store.record import Record
from recovery.store.record_file import encode
from recovery.store.report import Report, SessionInfo, State
from recovery.transcripts.discovery.agents import variables
from recovery.transcripts.session import Todo
from recovery.workspace.project import Project

SESSIONS = 1000
SESSIONS_A_DAY = 10
ITEMS = 5
ROUNDS = 21
LIMIT = 5
LIVE_TURNS = 1000
NEW_SESSION = "NEW_SESSION"  # replaced for each run, since a reminder is given once a session


class Command(NamedTuple):
    arguments: list[str]
    stdin: str = ""
    expected: str = ""  # in its output, so that a command that gives up early cannot pass


def _hook(event: str, expected: str = "", **fields: object) -> Command:
    sent = {"session_id": NEW_SESSION, "transcript_path": "../live.jsonl", **fields}
    return Command(["-m", "recovery", "hook", event], json.dumps(sent), expected)


BASELINE = Command(["-c", "import json, pathlib, subprocess"])
COMMANDS = {
    "recover boot": Command(["-m", "recovery", "boot"], expected="session died"),
    "hook session-start": _hook("session-start", "session died"),
    "hook pre-compact": _hook("pre-compact"),
    "hook session-start, compact": _hook("session-start", "Kept: figures", source="compact"),
    "hook session-end": _hook("session-end"),
    "hook prompt": _hook("prompt", "Ruled out", prompt="Let's use Redis for the price cache."),
    "hook pre-edit": _hook("pre-edit", "Ruled out", tool_input={"file_path": "module_1.py"}),
}

_chance = random.Random(0)
_WORDS = ["".join(_chance.choices("abcdefghiklmnoprstu", k=_chance.randint(3, 9))) for _ in range(5000)]


def main() -> int:
    with TemporaryDirectory() as scratch:
        folder = _build(Path(scratch).resolve())
        commands = {"python": BASELINE, **COMMANDS}
        # In turn, so that a busy machine slows all alike. The first round fills the caches.
        rounds = [{name: _time(command, folder) for name, command in commands.items()} for _ in range(ROUNDS + 1)][1:]
    medians = {name: statistics.median(each[name] for each in rounds) for name in commands}
    print(f"{SESSIONS:,} sessions in one project, median of {ROUNDS} runs, limit {LIMIT}x")
    for name, seconds in medians.items():
        print(f"{name:<28}{seconds * 1000:7.1f} ms{seconds / medians['python']:7.2f}x")
    return int(max(medians.values()) > LIMIT * medians["python"])


def _time(command: Command, folder: Path) -> float:
    start = time.perf_counter()
    done = subprocess.run(
        [sys.executable, *command.arguments],
        cwd=folder,
        input=command.stdin.replace(NEW_SESSION, str(start)),
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    seconds = time.perf_counter() - start
    if command.expected not in done.stdout:
        sys.exit(f"{command.arguments} did not print {command.expected!r}:\n{done.stdout}")
    return seconds


def _build(scratch: Path) -> Path:
    """A repository, its transcripts and the store, all under a home folder of their own."""
    for name in (*variables(), "RECOVER_HOME", "RECOVER_CONFIG", "PYTHONDONTWRITEBYTECODE"):
        os.environ.pop(name, None)
    # An installed package has its bytecode. The store is where platformdirs puts it, as it is for most users.
    os.environ.update(HOME=str(scratch), USERPROFILE=str(scratch), PYTHONPYCACHEPREFIX=str(scratch / "bytecode"))
    if sys.platform == "win32":  # there its place does not follow the home folder
        os.environ["RECOVER_HOME"] = str(scratch / "store")
    folder = _repository(scratch / "project")
    project, transcripts = project_at(folder), scratch / ".claude" / "projects" / "project"
    transcripts.mkdir(parents=True)
    for number in range(SESSIONS + 1):
        native_id = f"{number:08x}-0000-4000-8000-000000000000"
        ended = datetime.now(UTC) - timedelta(days=(number + 1) / SESSIONS_A_DAY)
        path = transcripts / f"{native_id}.jsonl"
        request = {"role": "user", "content": _sentence()}
        line = {"type": "user", "uuid": "1", "sessionId": native_id, "cwd": str(folder), "message": request}
        path.write_text(json.dumps(line) + "\n", encoding="utf-8")
        os.utime(path, (ended.timestamp(), ended.timestamp()))
        if number:  # the newest died, and is not stored
            record = _record(native_id, ended, project, died=number % 10 == 0)
            (records_folder() / f"{record.id}.jsonl").write_bytes(encode(record))
    sync()
    for kind in logbook.KINDS * 10:
        logbook.add(project.key, kind, _sentence(), why=_sentence())
    logbook.add(project.key, "ruled_out", "Redis for the price cache", files=["module_1.py"])
    _write_live_transcript(scratch / "live.jsonl")
    for status in ("pending", "in_progress", "completed") * 5:
        ledger.add(project.key, _sentence(), status=status, next_action=_sentence())
    return folder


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
    key, texts = session_id("Claude Code", native_id), [_sentence() for _ in range(ITEMS)]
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


def _sentence() -> str:
    return " ".join(_chance.choices(_WORDS, k=14))


if __name__ == "__main__":
    sys.exit(main())
