"""What stands in for the machine's schedulers and for a model."""

import json
import shlex

from tests.chat import DECISION

STATEMENT = "Keep the price cache in SQLite instead of Redis"
FINDING = {
    "quotes": [{"turn": 3, "text": DECISION}],
    "kind": "decision",
    "by": "agent",
    "statement": STATEMENT,
    "why": "the kiosks run offline for days",
    "rejected": [{"option": "Redis", "why": "no cache server can be reached"}],
    "tradeoff": "one writer at a time",
    "files": ["cache.py"],
    "deferred": False,
    "importance": "core",
}


def install_crontab(folder):
    """Put a `crontab` that keeps its table in a file, and a `systemctl` that fails, into `folder`. Returns the file."""
    folder.mkdir()
    table = folder / "table"
    table.touch()
    quoted = shlex.quote(str(table))
    for name, script in {
        "crontab": f'if [ "$1" = -l ]; then cat {quoted}; else cat > {quoted}; fi',
        "systemctl": "exit 1",
    }.items():
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)
    return table


def answer_requests(folder):
    """Answer each request of `exchange:DIR`: a reading finds the one decision, and any other leaves all as it is."""
    for path in folder.glob("*.request.json"):
        request = json.loads(path.read_text(encoding="utf-8"))
        answer = {name: [] for name in request["schema"]["properties"]}
        if "items" in answer:
            answer["items"] = [FINDING]
        if "paragraphs" in answer:
            first = json.loads(request["user"].splitlines()[0])
            answer["paragraphs"] = [{"sentences": [{"text": "The price cache was settled.", "ids": [first["id"]]}]}]
        path.with_name(path.name.replace(".request.", ".response.")).write_text(json.dumps(answer), encoding="utf-8")


def until_answered(run, folder):
    """Call `run` again for as long as it exits 75, and return its last outcome."""
    for _ in range(5):
        if (outcome := run()).status != 75:
            break
        answer_requests(folder)
    return outcome
