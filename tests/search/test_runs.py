import pytest

from recovery import Filters, search
from recovery.agents.mcp import tools
from recovery.memory.runs.output import gist
from recovery.transcripts.clipping import clip_output
from tests.chat import Chat

TRACE = """Traceback (most recent call last):
  File "{root}/shop/prices.py", line {line}, in load
    rows = connection.execute(query)
sqlite3.OperationalError: database {key} is locked by worker {line} in {root}/prices.db"""
THEN = TRACE.format(root="/home/ann/shop", line=12, key="9f2c1ab0d4e5")
NOW = TRACE.format(root="/srv/ci/build-7", line=340, key="77aa01bc9e21")
WORDS = "The reader never closes its cursor. I will close it."


@pytest.fixture
def store(tmp_path, repo, cli):
    """Stores a session that `write` fills."""

    def stored(day, write):
        chat = Chat(tmp_path / f"{day}.jsonl", repo.root, f"{day:08}-2222-4333-8444-555555555555", f"2026-03-{day:02}")
        write(chat.user("Please get the prices to load."))
        chat.agent("That is all for now.")
        return cli(chat.path, "--json").json["session"]["id"]

    return stored


def fails(chat, command="pytest tests/test_prices.py", error=THEN):
    return chat.run(command, f"Exit code 1\n{error}", failed=True)


def solves(chat):
    fails(chat).agent(WORDS).run("cat shop/prices.py", "import sqlite3").edit("shop/prices.py")
    return chat.run("uv run pytest 2>&1 | tail -3", "4 passed in 0.2s")


@pytest.mark.parametrize("query", [NOW, NOW.splitlines()[-1], f"how do I fix {NOW.splitlines()[-1]}"])
def test_the_session_that_solved_an_error_comes_before_a_later_one_that_met_it(store, query):
    solved, met = store(1, solves), store(2, fails)
    first, second = search(query).results[:2]
    assert (first.kind, first.session, first.run.outcome) == ("error", solved, "fixed")
    assert first.run.output == [THEN.splitlines()[-1]] and not first.run.similar
    assert [(step.kind, step.text) for step in first.run.steps] == [("agent", WORDS), ("edit", "shop/prices.py")]
    assert first.run.passed.text == "uv run pytest 2>&1 | tail -3"
    assert (second.session, second.run.outcome, second.run.steps) == (met, "not_shown_fixed", [])


@pytest.mark.parametrize(
    ("command", "printed", "outcome"),
    [
        ("pytest tests/test_prices.py", "1 passed", "fixed"),
        ("pytest tests/test_other.py", "1 passed", "not_shown_fixed"),
        ("pytest -k rounding", "1 passed", "not_shown_fixed"),
        ("npm test", "1 passed", "not_shown_fixed"),
        ("pytest | tail -1", "1 failed, 3 passed", "not_shown_fixed"),
        ("pytest", "Command running in background with ID: b1", "not_shown_fixed"),
        ("pytest | grep -v locked", "", "not_shown_fixed"),
        ("pytest", None, "not_shown_fixed"),
    ],
)
def test_only_a_run_that_covers_the_failed_one_shows_a_fix(store, command, printed, outcome):
    store(1, lambda chat: fails(chat).edit("a.py").run(command, printed))
    assert search(NOW).results[0].run.outcome == outcome


def test_a_second_try_with_no_change_is_no_fix(store):
    store(1, lambda chat: fails(chat).run("pytest tests/test_prices.py", "1 passed"))
    assert search(NOW).results[0].run.outcome == "passed_unchanged"


def test_a_chain_is_not_fixed_by_its_first_check_alone(store):
    store(1, lambda chat: fails(chat, "go build ./... && ./load.sh").edit("a.go").run("go build ./..."))
    assert search(NOW).results[0].run.outcome == "not_shown_fixed"


def test_a_later_commit_of_other_work_is_no_fix(store):
    error = "fatal: Unable to create '.git/index.lock': File exists."
    store(1, lambda chat: fails(chat, "git commit -m 'One'", error).user("Now the docs.").run("git commit -m 'Two'"))
    assert search(error).results[0].run.outcome == "not_shown_fixed"


def test_an_error_is_found_behind_a_pipe_and_amid_long_output(store):
    log = "compiling one more package\n" * 200
    store(1, lambda chat: chat.run("go test ./... | cat", f"{log}--- FAIL: TestRounding (0.01s)\n{log}FAIL"))
    assert search("--- FAIL: TestRounding (2.50s)").results[0].run.output == ["--- FAIL: TestRounding (0.01s)"]
    assert not search("--- FAIL: TestShipping (2.50s)", Filters(kind="error")).results


def test_errors_from_the_middle_of_an_output_are_kept_whole_and_marked_off():
    log = "compiling one more package\n" * 200
    assert "\n…\nerror: no space left\n…\n" in clip_output(f"{log}error: no space left\n{log}", 400, failed=True)
    assert "error" not in clip_output(f"{log}error: no space left\n{log}", 400, failed=False)


def test_a_similar_error_is_called_so(store, cli):
    store(1, lambda chat: fails(chat, "tsc", "a.ts(1,2): error TS7006: Parameter 'p' implicitly has an 'any' type."))
    found = cli("search", "--all", "b.ts(9,9): error TS7006: Parameter 'row' implicitly has an 'any' type.").out
    assert "Similar error" in found and "Nothing shows that it was fixed" in found


def test_a_command_finds_where_it_was_run(store):
    session = store(1, lambda chat: chat.run("cd /home/ann/shop && alembic upgrade head --sql 2>&1 | tail", "done"))
    for query in ("alembic upgrade head --sql", "$ alembic upgrade head"):
        first = search(query).results[0]
        assert (first.kind, first.session, first.run.outcome) == ("command", session, "passed")


@pytest.mark.parametrize("query", ["why is the database locked?", "why does pytest fail", "close the cursor"])
def test_a_question_is_answered_from_the_conversation(store, query):
    store(1, lambda chat: solves(chat).agent("The database is locked, so pytest will fail until we close the cursor."))
    assert search(query).results[0].run is None


def test_filters_apply(store, tmp_path):
    store(1, solves)
    met = store(2, fails)
    assert [result.session for result in search(NOW, Filters(kind="error", since="2026-03-02")).results] == [met]
    for filters in (Filters(kind="decision"), Filters(agent="codex"), Filters(file="b.py"), Filters(project=tmp_path)):
        assert not any(result.run for result in search(NOW, filters).results)


def test_an_error_can_be_shown_and_forgotten(store, cli, home):
    store(1, solves)
    key = search(NOW).results[0].id
    assert cli("show", key[:8], "--json").json["run"]["outcome"] == "fixed"
    assert WORDS in tools.show(key) and WORDS in tools.search(NOW, kind="error", all_projects=True)
    assert cli("forget", key, "--yes").status == 0
    assert not any(result.run for result in search(NOW).results)
    assert not [path for path in home.rglob("*") if path.is_file() and b"is locked by" in path.read_bytes()]


def test_a_command_can_be_forgotten(store, cli, home):
    store(1, lambda chat: chat.run("ssh deploy@kiosk-seven uptime", "up"))
    assert cli("forget", search("ssh deploy@kiosk-seven uptime").results[0].id, "--yes").status == 0
    assert not [path for path in home.rglob("*") if path.is_file() and b"kiosk-seven" in path.read_bytes()]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("2026-03-04T09:00:01Z dial tcp 127.0.0.1:5432: refused", "2027-01-01T10:10:10Z dial tcp 10.0.0.2:80: refused"),
        (r"open C:\Users\ann\app.toml: denied", "open /etc/shop/app.toml: denied"),
        ("\x1b[31merror\x1b[0m: src/a.rs:1:2 is bad", "error: lib/b.rs:30:4 is bad"),
        ("no job 123e4567-e89b-12d3-a456-426614174000", "no job ffffffff-aaaa-4bbb-8ccc-abcdefabcdef"),
    ],
)
def test_what_differs_from_run_to_run_is_no_part_of_a_gist(one, other):
    assert gist(one) == gist(other) != ""
