import errno
import json
import os
from pathlib import Path

import pytest

from recovery.operations.index.queue import TRIES, drain
from recovery.store import hook_failures, queue, records
from tests.builders import output_of, start_python


def problems():
    return " ".join(failure.problem for failure in hook_failures.latest())


@pytest.mark.parametrize(("call", "suffix"), [("stat", ".jsonl"), ("read_bytes", ".json")])
def test_an_entry_outlasts_a_failing_disk(chat, monkeypatch, call, suffix):
    queue.add(str(chat.decide().path))
    real = getattr(Path, call)

    def failing(path, **options):
        if path.suffix == suffix:
            raise OSError(errno.EIO, os.strerror(errno.EIO), str(path))
        return real(path, **options)

    with monkeypatch.context() as disk:
        disk.setattr(Path, call, failing)
        queue.waiting()
    assert queue.waiting() == [str(chat.path)]
    assert (drain(60), queue.waiting()) == (1, [])


def test_an_entry_that_cannot_be_read_is_reported_and_the_rest_are_stored(chat, home):
    queue.add(str(chat.decide().path))
    (home / "queue" / "odd.json").mkdir()
    assert drain(60) == 1
    assert "odd.json" in problems()


def test_an_entry_waits_until_its_record_can_be_written(chat, home):
    queue.add(str(chat.decide().path))
    blocked = [home / "locks" / f"records-{digit:x}.lock" for digit in range(16)]
    for path in blocked:
        path.mkdir(parents=True)
    assert (drain(60), queue.waiting()) == (0, [str(chat.path)])
    assert "Cannot lock" in problems()
    for path in blocked:
        path.rmdir()
    assert (drain(60), queue.waiting(), len(records.session_ids())) == (1, [], 1)


@pytest.fixture
def unreadable(chat, tmp_path):
    """A queued link that the system cannot follow, for now."""
    link = tmp_path / "link.jsonl"
    link.symlink_to(link)
    queue.add(str(link))
    return link


def test_an_entry_waits_until_its_transcript_can_be_read(chat, unreadable):
    assert (drain(60), queue.waiting()) == (0, [str(unreadable)])
    assert "cannot be read" in problems()
    unreadable.unlink()
    chat.decide().path.rename(unreadable)
    assert (drain(60), queue.waiting()) == (1, [])


def test_an_entry_that_keeps_failing_is_given_up_aloud(unreadable):
    for _ in range(TRIES):
        assert queue.waiting()
        drain(60)
    assert not queue.waiting()
    assert "recover index" in hook_failures.latest()[-1].problem


@pytest.mark.parametrize("content", [b"", b"{", b"[1, 2]", b"[]", b'["/no/such/file", 0]', b'["\\u0000", 0]'])
def test_an_entry_that_is_damaged_or_whose_transcript_is_gone_is_dropped(home, content):
    (home / "queue").mkdir(parents=True)
    (home / "queue" / "entry.json").write_bytes(content)
    assert (queue.waiting(), list((home / "queue").iterdir())) == ([], [])


def test_hooks_that_fail_at_once_lose_no_failure():
    code = (
        "import os, sys; from recovery.store import hook_failures\n"
        "hook_failures.record('prompt', f'{os.getpid()} first')\n"
        "write = hook_failures.write_atomically\n"
        "def overtaken(*given, **more):\n"
        "    hook_failures.write_atomically = write\n"
        "    hook_failures.record('prompt', 'quick')\n"
        "    write(*given, **more)\n"
        "hook_failures.write_atomically = overtaken\n"
        "hook_failures.record('prompt', 'slow')\n"
        "print('filelock' in sys.modules)"
    )
    assert [output_of(process) for process in [start_python(code) for _ in range(4)]] == ["False"] * 4
    assert (len(hook_failures.latest()), problems().count("quick"), problems().count("slow")) == (12, 4, 4)


def test_an_earlier_versions_failures_are_still_shown(home):
    (home / "cache" / "hooks").mkdir(parents=True)
    earlier = [["2026-01-01T00:00:00Z", "prompt", "old"]]
    (home / "cache" / "hooks" / "failures.json").write_text(json.dumps(earlier), encoding="utf-8")
    hook_failures.record("prompt", "new")
    assert problems() == "old new"
