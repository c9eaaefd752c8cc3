import pytest

from extractors.turns import ToolCall, Turn
from recovery.stages.state import describe_state
from recovery.transcripts import read
from recovery.transcripts.session import Session, Todo


def user(text, **fields):
    return Turn(0, "user", text, **fields)


def agent(text, **fields):
    return Turn(0, "agent", text, **fields)


def shell(command, outcome="ok", output="", **fields):
    return Turn(0, "tool", tool=ToolCall("Bash", "shell", command, outcome=outcome, output=output), **fields)


def edit(path, outcome="ok", **fields):
    return Turn(0, "tool", tool=ToolCall("Edit", "edit", path, [path], outcome), **fields)


def state_of(*turns, **fields):
    for line, turn in enumerate(turns, 1):
        turn.line = line
    return describe_state(Session("test", "Test", turns=list(turns), **fields))


def test_an_empty_session_has_an_empty_state():
    assert not any(state_of().model_dump().values())


def test_the_goal_is_the_first_request_with_substance():
    state = state_of(user("/clear"), user("hi"), user("Add a CSV\nexport"), user("Now add tests"))
    assert (state.goal, state.last_request) == ("Add a CSV export", "Now add tests")


def test_an_opening_plan_gives_its_title():
    plan = Turn(0, "plan", "Implement the following plan:\n\n# Plan: Split the cache\n\n## Context")
    assert state_of(plan, user("also fix the docs")).goal == "Split the cache"


@pytest.mark.parametrize(
    "assent", ["yes", "Yes, please!", "continue", "ok go ahead", "option 2", "yes, but keep a backup"]
)
def test_a_bare_assent_comes_with_what_it_answered(assent):
    state = state_of(user("Fix it"), agent("Found it.\n\nShall I drop the index?\n\nIt is unused."), user(assent))
    assert state.last_request == f'{assent} (in answer to "Shall I drop the index?")'


def test_a_new_request_stands_alone():
    assert state_of(agent("Drop it?"), user("ok now add tests")).last_request == "ok now add tests"


def test_a_reply_from_before_the_last_request_does_not_answer_it():
    assert state_of(user("Fix it"), agent("Fixed.")).request_answered
    assert not state_of(user("Fix it"), agent("Fixed."), user("Now ship it")).request_answered


def test_a_long_reply_keeps_both_ends():
    reply = state_of(agent("Fixed. " + "Detail. " * 500 + "Ship it?")).last_reply
    assert (reply[:6], reply[-8:]) == ("Fixed.", "Ship it?")
    assert len(reply) < 1300


def test_rewound_and_subagent_turns_do_not_speak_for_the_session():
    state = state_of(
        user("Use Redis", abandoned=True),
        edit("redis.py", abandoned=True),
        shell("pytest", "failed", abandoned=True),
        user("Use SQLite"),
        agent("Done."),
        agent("Subagent here.", file="agent-1.jsonl"),
        edit("db.py", file="agent-1.jsonl"),
    )
    assert (state.goal, state.last_reply, state.in_flight) == ("Use SQLite", "Done.", "")
    assert (state.files_touched, state.blockers) == (["db.py"], [])


def test_the_step_in_flight_is_the_call_without_a_result():
    assert state_of(shell("make", "unknown"), shell("ls")).in_flight == "`make` (no result)"
    assert state_of(shell("make", "unknown"), agent("Built.")).in_flight == ""


@pytest.mark.parametrize(
    ("cwd", "path", "expected"),
    [
        ("/src/app", "/src/app/a/b.py", "a/b.py"),
        ("/src/app", "/src/app-old/b.py", "/src/app-old/b.py"),
        ("C:\\src\\app", "c:\\src\\app\\a\\b.py", "a/b.py"),
        ("", "/src/b.py", "/src/b.py"),
    ],
)
def test_files_are_those_edited_successfully(cwd, path, expected):
    assert state_of(edit(path), edit(path), edit("no.py", "failed"), cwd=cwd).files_touched == [expected]


def test_done_holds_finished_todos_and_commits():
    todos = [Todo("Parse", "completed", 1), Todo("Print", "pending", 1)]
    state = state_of(shell("git commit -m x", output="[main (root-commit) 1a2b3c4] Parse it\n 1 file"), todos=todos)
    assert state.done == ["Parse", "Committed 1a2b3c4: Parse it"]
    assert state.todos == todos[1:]


@pytest.mark.parametrize(
    ("failed", "passed", "blocked"),
    [
        ("pytest tests/a.py", "uv run pytest -q", False),
        ("pytest tests/a.py::test_x", "cd app && .venv/bin/pytest tests/a.py 2>&1 | tail", False),
        ("go test ./cli/...", "go test ./...", False),
        ("npm run lint && npm test", "npm test; npm run lint", False),
        ("pytest tests/a.py", "pytest tests/b.py", True),
        ("pytest", "pytest tests/b.py", True),
        ("cargo build", "cargo clippy", True),
        ("git push origin main", "git status", True),
        ("grep -rn pytest .", "ls", False),
        ("grep 'a|pytest ' notes", "ls", False),
    ],
)
def test_a_blocker_is_a_check_that_never_passed_again(failed, passed, blocked):
    state = state_of(shell(failed, "failed", "Exit code 1\nerror: boom"), shell(passed))
    assert state.blockers == ([f"`{failed}` failed (line 1): error: boom"] if blocked else [])


def test_a_failure_behind_a_pipe_is_still_a_blocker():
    assert state_of(shell("pytest | tail -1", output="2 failed, 1 passed")).blockers
    assert not state_of(shell("pytest | tail -1", output="0 failed, 3 passed")).blockers


def test_a_command_that_never_ran_is_no_blocker():
    assert not state_of(shell("make", "failed", "<tool_use_error>Cancelled</tool_use_error>")).blockers


def test_the_sample(samples):
    state = describe_state(read(samples / "advisory" / "hung.jsonl"))
    assert state.goal.startswith("We need a proper schema")
    assert state.last_request.endswith("get replay working without a logged-in user first")
    assert state.in_flight == "`pytest tests/replay -x -q` (no result)"
    assert [todo.status for todo in state.todos] == ["in_progress", "pending", "pending"]
    assert state.done[-1] == "Committed 9f2c1ab: Add the advisory schema"
    assert len(state.blockers) == 1
    assert "test_replay_matches_original" in state.blockers[0]
    assert state.files_touched[0] == "advisory/model.py"


def test_a_plan_copied_from_the_screen_gives_its_title():
    assert state_of(Turn(0, "plan", "Plan: Cache the tables\n\nKeep them on disk.")).goal == "Cache the tables"
