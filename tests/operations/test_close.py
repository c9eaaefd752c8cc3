import re
from datetime import date, timedelta
from pathlib import Path

import pytest

import recovery
from tests.chat import Chat


@pytest.fixture
def calling(user_home, repo, monkeypatch):
    """A session that is running `recover close`."""
    repo.commit("Start")
    monkeypatch.chdir(repo.root)
    native = "11111111-2222-4333-8444-555555555555"
    chat = Chat(user_home / ".claude/projects/p" / f"{native}.jsonl", repo.root, native, date.today() - timedelta(1))
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", native)
    return chat.decide().user("wrap up").run("recover close", None)


def test_it_keeps_the_calling_session_as_finished(cli, calling, repo, home, monkeypatch):
    other = "99999999-2222-4333-8444-555555555555"
    Chat(calling.path.with_name(f"{other}.jsonl"), repo.root, other).user("hello").agent("Hello.")
    repo.write("cache.py", "pass")
    closed = cli("close", "--json").json
    session, handoff = closed["report"]["session"], Path(closed["handoff"])
    assert (session["native_id"], session["ending"], closed["uncommitted"]) == (
        calling.session,
        "finished",
        ["cache.py"],
    )
    assert handoff.parent.parent == home / "handoffs"
    assert re.fullmatch(r"session_\d{8}_\d{4}\.md", handoff.name)
    assert "SQLite instead of Redis" in handoff.read_text(encoding="utf-8")
    monkeypatch.delenv("CLAUDE_CODE_SESSION_ID")
    out = cli("boot").out
    assert (str(handoff) in out, "died" in out) == (True, False)


def test_with_no_session_it_does_the_rest_and_loses_nothing(cli, repo, home, monkeypatch):
    monkeypatch.chdir(repo.root)
    repo.write("draft.py", "")
    for note in ("first", "second", "third"):
        cli("log", "note", f"The {note} note")
        status, out, _ = cli("close")
        assert (status, "No current session" in out, "Uncommitted (1): draft.py" in out) == (0, True, True)
    saved = [path.read_text(encoding="utf-8") for path in home.glob("handoffs/*/*")]
    assert sorted(text.count("Note: ") for text in saved) == [1, 2, 3]


def test_a_damaged_store_fails_it_but_the_handoff_is_saved(cli, calling, home):
    (home / "records").mkdir(parents=True, mode=0o700)
    (home / "records" / f"{'a' * 12}.jsonl").write_text("not a record", encoding="utf-8")
    status, out, _ = cli("close")
    assert (status, "a" * 12 in out, len(list(home.glob("handoffs/*/*.md")))) == (1, True, 1)


@pytest.mark.parametrize("what", ["session", "item", "project"])
def test_forgetting_removes_the_handoffs(calling, repo, home, monkeypatch, what):
    report = recovery.close().report
    transcript = calling.path.read_bytes()
    calling.path.unlink()
    assert recovery.close().report is None
    assert len(list(home.glob("handoffs/*/*"))) == 2
    if what == "project":
        recovery.forget_project(repo.root)
    else:
        recovery.forget(report.session.id if what == "session" else report.items[0].id)
    assert not list(home.glob("handoffs/*/*"))
    calling.path.write_bytes(transcript)
    assert bool(recovery.close().handoff) == (what == "item")
    assert not [path for path in home.rglob("*") if path.is_file() and b"run offline for days" in path.read_bytes()]


def test_a_later_forget_spares_other_handoffs(cli, calling):
    recovery.forget(recovery.close().report.items[0].id)
    handoff = recovery.close().handoff
    recovery.forget(cli("log", "note", "Something else", "--json").json["entry"]["id"])
    assert handoff.exists()
