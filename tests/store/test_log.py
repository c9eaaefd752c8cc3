import json
import os

import pytest

from recovery.core.errors import StoreError
from recovery.store import log
from tests.builders import output_of, start_python


def texts():
    return [entry.fields["text"] for entry in log.entries()]


def line(key, time, **changes):
    entry = {"format_version": 1, "id": key, "time": time, "machine": "m", "type": "note", "project": ""}
    return json.dumps(entry | {"fields": {"text": key}} | changes) + "\n"


def test_an_entry_comes_back_as_it_was_appended():
    entry = log.append("watch", "project", {"text": "if 缓存\nthen\u2028x", "due": None, "tags": ["a", 1]})
    assert list(log.entries()) == [entry]
    assert entry.file.name == f"{entry.time[:10]}-{entry.machine}.jsonl"
    assert os.name == "nt" or entry.file.stat().st_mode & 0o777 == 0o600


def test_reading_creates_nothing(home):
    assert texts() == []
    assert not home.exists()


def test_secrets_never_reach_the_file():
    secret = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    entry = log.append("fact", "", {"text": "half an emoji \ud83d", "deep": [{"token": f"use {secret}"}]})
    assert secret not in entry.file.read_text(encoding="utf-8")
    assert entry.fields["deep"][0]["token"].startswith("use [REDACTED")


def test_a_line_torn_at_any_byte_costs_that_entry_alone():
    path = log.append("note", "", {"text": "first"}).file
    start = path.stat().st_size
    log.append("note", "", {"text": "törn"})
    whole = path.read_bytes()
    for end in range(start, len(whole) - 1):
        path.write_bytes(whole[:end])
        log.append("note", "", {"text": "next"})
        assert texts() == ["first", "next"]


def test_machines_merge_by_time_past_damage_copies_and_a_clock_set_back(home):
    folder = home / "log"
    folder.mkdir(parents=True)
    damage = "\0\0\n[1]\n{}\n" + line("later-format", "2", format_version=2) + line("no-time", None)
    (folder / "a.jsonl").write_text(line("a1", "1") + damage + line("a2", "4") + line("a3", "3"), encoding="utf-8")
    (folder / "a (conflicted copy).jsonl").write_text(line("a1", "1"), encoding="utf-8")
    (folder / "b.jsonl").write_text(line("b1", "2", type="unheard-of"), encoding="utf-8")
    assert texts() == ["a1", "b1", "a2", "a3"]


def test_an_unreadable_file_is_not_taken_for_an_empty_one(home):
    (home / "log" / "a.jsonl").mkdir(parents=True)
    with pytest.raises(StoreError, match="Cannot read"):
        texts()


def test_parallel_writers_lose_nothing():
    code = "from recovery.store import log\nfor n in range(25): log.append('note', '', {'text': [%d, n, 'x ' * 5000]})"
    for process in [start_python(code % writer) for writer in range(3)]:
        output_of(process)
    written = texts()
    assert [[n for who, n, _ in written if who == writer] for writer in range(3)] == [list(range(25))] * 3


def test_replay_imports_nothing_heavy():
    code = "import sys; from recovery.store import log; list(log.entries()); print(*sys.modules)"
    assert not {"pydantic", "jsonlines", "filelock"} & set(output_of(start_python(code)).split())
