from datetime import date, timedelta

import pytest

import recovery
from recovery.memory import logbook
from recovery.memory.projects.identity import project_key
from tests.chat import Chat

MIGRATE, DOCUMENT = "Migrate the price table", "Document the cache"


@pytest.fixture(autouse=True)
def here(repo, monkeypatch):
    repo.commit("Start")
    monkeypatch.chdir(repo.root)


@pytest.fixture
def play(cli, tmp_path, repo):
    """Store a session that leaves its todos so. The same number resumes it."""
    chats = {}

    def run(number, days_ago, todos, *, dies=True):
        day, native = date.today() - timedelta(days_ago), f"{number}1111111-2222-4333-8444-555555555555"
        chat = chats.setdefault(number, Chat(tmp_path / f"{number}.jsonl", repo.root, native, str(day)))
        listed = [{"content": text, "status": status} for text, status in todos.items()]
        chat.user("Work on the price cache").call("TodoWrite", {"todos": listed}, "ok")
        if dies:
            chat.run("pytest", None)
        else:
            chat.agent("Done.")
        return cli(chat.path, "--no-index", "--json").json["session"]["id"]

    return run


def tasks(cli, *words):
    return cli("task", "list", *words, "--json").json["tasks"]


def statuses(cli):
    return sorted((task["text"], task["status"]) for task in tasks(cli, "--all"))


def test_a_task_from_start_to_finish(cli):
    key = cli("task", "add", MIGRATE, "--feature", "cache", "--due", "in two weeks", "--json").json["task"]["id"]
    cli("task", "start", key[:5], "--next", "write the script", "--phase", "build")
    assert cli("task", "block", key).status == 2
    cli("task", "block", key, "the API key", "--notes", "stopped at row 40")
    expected = {
        "status": "blocked",
        "blocked_on": "the API key",
        "feature": "cache",
        "phase": "build",
        "next_action": "write the script",
        "notes": "stopped at row 40",
        "due": str(date.today() + timedelta(14)),
    }
    assert expected.items() <= tasks(cli)[0].items()
    assert cli("task", "update", key, "--due", "", "--json").json["task"]["due"] == ""
    assert cli("task", "done", key, "--json").json["task"]["blocked_on"] == ""
    assert (tasks(cli), statuses(cli)) == ([], [(MIGRATE, "completed")])
    recovery.forget(key)
    assert statuses(cli) == []


@pytest.mark.parametrize(
    ("words", "status"), [(["add"], 2), (["done"], 2), (["add", "x", "--due", "soon"], 2), (["done", "ffff"], 1)]
)
def test_bad_input_changes_nothing(cli, words, status):
    assert cli("task", *words).status == status
    assert statuses(cli) == []


def test_stats_name_the_next_three():
    add = recovery.ledger.add
    for text in ("old", "newer"):
        add("p", text)
    add("p", "due", due="tomorrow")
    add("p", "waits", blocked_on="review")
    add("p", "started", status="in_progress")
    add("p", "over", status="completed")
    stats = recovery.ledger.stats(recovery.ledger.tasks("p"))
    assert stats.counts == {"in_progress": 1, "pending": 3, "blocked": 1, "completed": 1}
    assert (stats.share_done, [task.text for task in stats.next]) == (1 / 6, ["started", "due", "old"])


def test_a_dead_sessions_todos_enter_once_and_a_later_session_finishes_them(cli, play):
    todos = {"Read the code": "completed", MIGRATE: "in_progress", DOCUMENT: "pending"}
    session = play(1, 5, todos)
    first = [(task["id"], task["text"]) for task in tasks(cli)]
    assert [(task["text"], task["session"]) for task in tasks(cli)] == [(MIGRATE, session), (DOCUMENT, session)]
    play(1, 5, todos)
    play(2, 4, todos)
    assert [(task["id"], task["text"]) for task in tasks(cli)] == first
    play(3, 3, {MIGRATE.lower(): "completed", "Left open by choice": "pending"}, dies=False)
    assert statuses(cli) == [(DOCUMENT, "pending"), (MIGRATE, "completed")]


def test_a_todo_that_comes_up_again_is_open_again(cli, play):
    play(1, 5, {MIGRATE: "pending"})
    play(2, 4, {MIGRATE: "completed"}, dies=False)
    play(3, 3, {MIGRATE: "pending"})
    assert statuses(cli) == [(MIGRATE, "pending")]


def test_what_the_user_did_outlasts_a_resumed_session(cli, play):
    todos = {MIGRATE: "in_progress", DOCUMENT: "pending"}
    session = play(1, 3, todos)
    migrate, document = (task["id"] for task in tasks(cli))
    cli("task", "done", migrate)
    cli("dismiss", document[:8])
    play(1, 3, todos)
    assert statuses(cli) == [(MIGRATE, "completed")]
    recovery.forget(session)
    assert statuses(cli) == []


def test_an_old_todo_lapses_until_someone_takes_it_up(cli, play):
    play(1, 12, {MIGRATE: "pending"})
    play(2, 8, {DOCUMENT: "pending"})
    assert [task["text"] for task in tasks(cli)] == [DOCUMENT]
    assert cli("task", "--json").json["stats"]["total"] == 1
    (old,) = (task for task in tasks(cli, "--all") if task["stale"])
    cli("task", "start", old["id"])
    assert [task["text"] for task in tasks(cli)] == [MIGRATE, DOCUMENT]


def test_the_notice_of_a_dead_session_can_be_dismissed(cli, play, repo):
    session = play(1, 2, {MIGRATE: "pending"})
    assert "Dismissed" in cli("dismiss", session[:8]).out
    assert logbook.replay(project_key(repo.root)).dismissed == {session}
    assert statuses(cli) == [(MIGRATE, "pending")]
    cli("confirm", session)
    assert logbook.replay(project_key(repo.root)).dismissed == set()
