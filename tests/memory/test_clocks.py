"""Order comes from cause, whatever the clocks say."""

from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import pytest

import recovery
from recovery.memory import events, ledger, logbook
from recovery.memory.standing import standing
from recovery.operations.linking import link
from recovery.store import log
from recovery.transcripts.session import Todo
from tests.builders import record, save
from tests.chat import Chat

SKEWS = [timedelta(minutes=10), timedelta(days=400)]


@pytest.fixture(params=SKEWS, ids=str)
def fast_machine(request, key, cli, tmp_path, monkeypatch):
    """What is done inside this is done on a machine whose clock is fast, and is then imported."""

    class Fast(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.now(tz) + request.param

    @contextmanager
    def there():
        with monkeypatch.context() as patch:
            patch.setenv("RECOVER_HOME", str(tmp_path / "other"))
            patch.setattr(log, "datetime", Fast)
            patch.setattr(log, "_machine", lambda: "fast")
            yield
            assert cli("export", tmp_path / "other.zip").status == 0
        assert cli("import", tmp_path / "other.zip").status == 0

    return there


def test_a_task_is_finished(fast_machine, cli):
    with fast_machine():
        task = ledger.add(".", "Rotate the keys")
        ledger.update(".", task.id, status="in_progress")
    assert cli("task", "done", task.id).status == 0
    assert [each.status for each in ledger.tasks(".")] == ["completed"]


def test_an_entry_is_replaced_and_that_is_undone(fast_machine, cli, key):
    with fast_machine():
        old = logbook.add(".", "decision", "Use Redis")
        cli("confirm", old.id)
    new = logbook.add(".", "decision", "Keep it all in memory", replaces=old.id)
    assert [each.id for each in standing(key).entries()] == [new.id]
    cli("confirm", old.id)
    assert {each.id for each in standing(key).entries()} == {old.id, new.id}


def test_the_last_review_of_a_link_and_of_an_entry_counts(fast_machine, cli, key):
    with fast_machine():
        old, new = (logbook.add(".", "fact", text) for text in ("The port is open", "A proxy is needed"))
        made = link(new.id, "replaces", old.id)
        cli("confirm", made.id)
        cli("correct", new.id, "A tunnel is needed")
    cli("dismiss", made.id)
    cli("correct", new.id, "A VPN is needed")
    assert {each.text for each in standing(key).entries()} == {"The port is open", "A VPN is needed"}


def test_the_last_review_of_a_point_counts(fast_machine, cli, say, key):
    with fast_machine():
        point = say(1, "Prices are kept in SQLite")
        cli("dismiss", point)
    cli("confirm", point)
    assert [each["id"] for each in standing(key).points()] == [point]


def test_an_entry_that_names_nothing_is_not_dated_by_a_clock_that_is_far_out(fast_machine):
    with fast_machine():
        logbook.add(".", "fact", "The port is open")
    assert logbook.add(".", "fact", "Builds need Java").time < (datetime.now(UTC) + timedelta(days=1)).isoformat()


def test_lines_that_were_written_out_of_order_replay_after_what_they_name(key):
    def line(name, minute, entry_type, **fields):
        return log.Entry(name * 12, f"2026-03-04T10:{minute}:00.000000+00:00", name, entry_type, key, fields, None)

    rule = {"kind": "decision", "by": "user"}
    log.adopt([line("a", 20, events.TASK, text="Ship"), line("b", 20, events.LOGGED, text="Old", **rule)])
    log.adopt(
        [
            line("c", 10, events.TASK, target="a" * 12, status="completed"),
            line("d", 10, events.LOGGED, text="New", replaces=["b" * 12, "d" * 12], **rule),
        ]
    )
    assert [task.status for task in ledger.tasks(key)] == ["completed"]
    assert [entry.text for entry in standing(key).entries()] == ["New"]


def test_the_todo_of_a_session_from_a_fast_clock_is_finished(key):
    made = record("fast", ["Working on it"], project=key)
    session = made.report.session
    session.started = session.ended = (datetime.now(UTC) + timedelta(minutes=10)).isoformat()
    session.ending, made.report.state.todos = "interrupted", [Todo("Add the index", "pending", 1)]
    save(made)
    assert ledger.update(key, ledger.tasks(key)[0].id, status="completed").status == "completed"


def test_a_session_dated_in_the_far_future_is_not_the_latest(key, repo, cli, tmp_path):
    for name, day in (("odd", "9999-01-01"), ("real", "2026-03-04")):
        chat = Chat(tmp_path / name / "session.jsonl", repo.root, name, day).decide()
        assert "9999-" not in cli(chat.path, "--no-index", "--json").out
    stored = record("stored", ["Use tabs"], {1: "Use tabs"}, project=key)
    stored.report.session.ended = stored.report.items[0].date = "9999-01-01"
    save(stored)
    assert recovery.boot(repo.root).last_session["native_id"] == "real"
    assert standing(key).sessions()[0]["native_id"] == "real"
    assert [(point["date"], point["time"]) for point in standing(key).points()] == [("", "")]
