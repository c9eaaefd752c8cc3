import re

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from extractors.schema import Evidence, Fact, Reading
from extractors.turns import ToolCall, Turn
from recovery.core.sentences import GAP, sentences, shortened
from recovery.memory import corrections, write
from recovery.memory.state.joined import with_state
from recovery.stages.inspect import inspect
from recovery.transcripts.session import Session, Todo
from recovery.transcripts.tools import todo_list
from recovery.views.markdown.handoff import render_handoff
from recovery.views.terminal.report import render_report
from recovery.views.terminal.style import Style
from recovery.workspace.folder import Workspace
from tests.stages.test_state import agent, edit, shell, user

PLAN = "# Plan: Split the cache\n\n## 1. Edit `app/store.py`\nMove it.\n\n## 2. Edit `app/prices.py`\nCall it."


def stored(*turns, **fields):
    for line, turn in enumerate(turns, 1):
        turn.line = line
    return inspect(Session("test", "Test", turns=list(turns), **fields))


def report_of(*turns, workspace=None, **fields):
    return with_state(stored(*turns, **fields), workspace).report


def texts(entries):
    return [entry.text for entry in entries]


def proposed(outcome):
    return Turn(0, "plan", PLAN), Turn(0, "tool", tool=ToolCall("ExitPlanMode", "plan", outcome=outcome))


def read_to_line_2(*later):
    record = stored(user("Make the prices load faster"), agent("Trying a cache."), *later)
    said = {"request": "Speed up prices.", "in_flight": "Half of the cache is written.", "instruction": "No Redis."}
    facts = [Fact(role=role, text=text, evidence=Evidence(line=1, quote="Make")) for role, text in said.items()]
    record.report.extractor, record.report.reading = "exchange", Reading(title="Price cache", state=facts)
    record.model_read_to = 2
    return with_state(record).report


def test_a_pick_comes_with_the_offer():
    state = report_of(user("Fix the cache"), agent("1. Drop it\n2. Warm it\nWhich?"), user("2")).state
    assert [(entry.source, entry.line) for entry in state.request] == [("agent", 2), ("user", 3)]
    assert texts(state.history) == ["Fix the cache"]


def test_retry_comes_with_the_request_that_it_repeats():
    state = report_of(user("Add a CSV export"), shell("ls", "unknown"), user("retry")).state
    assert texts(state.request) == ["Add a CSV export", "retry"]


def test_what_is_left_of_a_plan_is_the_steps_whose_files_have_no_edit():
    state = report_of(user("Split it"), *proposed("ok"), edit("app/store.py")).state
    assert (state.plan.line, texts(state.next_steps)) == (2, ["2. Edit `app/prices.py`"])


@pytest.mark.parametrize("outcome", ["ok", "rejected"])
@pytest.mark.parametrize("budget", range(150, 500, 25))
def test_a_dropped_plan_is_only_history_before_the_turn_that_dropped_it(outcome, budget):
    turns = user("Speed up the prices"), *proposed(outcome), user("Leave the cache alone, and add an index")
    handoff = render_handoff(report_of(*turns, agent("Added."), user("Now write the changelog entry")), budget)
    current, _, history = handoff.partition("## Worth a look")
    assert "app/store.py" not in current
    assert "app/store.py" not in history or "Leave the cache alone" in history.partition("app/store.py")[2]


def test_the_last_run_of_each_check_has_its_failing_names():
    runs = shell("pytest", "failed", "FAILED t.py::test_old"), shell("ruff check"), shell("make build | tail -1")
    state = report_of(*runs, shell("pytest -q", "failed", "FAILED t.py::test_a - boom\n1 failed")).state
    assert [(run.command, run.result, run.failing) for run in state.checks] == [
        ("ruff check", "passed", []),
        ("make build | tail -1", "unknown", []),
        ("pytest -q", "failed", ["t.py::test_a"]),
    ]


def test_jobs_that_never_reported_and_commands_that_could_not_run():
    def delegated(task):
        return Turn(0, "tool", tool=ToolCall("Task", "delegate", task, outcome="ok"))

    state = report_of(
        *(delegated("Review"), Turn(0, "report", "Fine."), delegated("Profile")),
        *(shell(f"serve {name}", output=f"Command running in background with ID: {name}") for name in ("b1", "b2")),
        shell("cat tasks/b1.output"),
        shell("rg price", "failed", "rg: command not found"),
    ).state
    assert texts(state.unreported) == ["subagent: Profile", "background command `serve b2`"]
    assert texts(state.dead_ends) == ["`rg price` gave: rg: command not found"]


def test_a_pull_request_is_named_once_by_its_link():
    link = "https://github.com/acme/kiosk/pull/7"
    assert texts(report_of(shell("gh pr create", output=link), agent("PR #7 is open.")).state.references) == [link]


@pytest.mark.parametrize(("words", "left"), [("Skip the docs", 1), ("Don't forget the docs", 2), ("Skip the docs?", 2)])
def test_a_todo_that_the_user_cancelled_is_gone(words, left):
    todos = [Todo("Write the docs", "pending", 1), Todo("Add tests", "pending", 1)]
    assert len(report_of(agent("Starting."), user(words), todos=todos).state.todos) == left


def test_a_cancelled_todo_is_neither_open_nor_done():
    assert todo_list({"todos": [{"content": "Write the docs", "status": "cancelled"}]}, 1) == []


def test_files_and_commits_are_held_against_git(repo):
    repo.write("kept.py", "")
    made = repo.commit("Keep it")[:7]
    repo.write("mine.py", "")
    repo.write("theirs.py", "")
    commits = (shell("git commit", output=line) for line in (f"[main {made}] Keep it", "[main 1234567] Lost"))
    report = report_of(edit("kept.py"), edit("mine.py"), edit("gone.py"), *commits, workspace=Workspace(repo.root))
    assert [change.now for change in report.state.files] == ["clean", "uncommitted", "missing"]
    assert [commit.on_branch for commit in report.state.commits] == [True, False]
    for text in (render_handoff(report), render_report(report, Style())):
        assert ("mine.py" in text, "theirs.py" in text) == (True, False)


def test_a_reading_gives_the_request_the_step_and_the_title():
    report = read_to_line_2()
    assert report.session.title == "Price cache"
    for text in (render_handoff(report), render_report(report, Style())):
        assert "Speed up prices." in text
        assert "Half of the cache is written." in text


def test_a_session_that_grew_does_not_show_the_old_request_or_step_as_current():
    worked = read_to_line_2(shell("make", "unknown")).state
    assert (worked.wanted, worked.step) == ("Speed up prices.", "`make` (no result)")
    report = read_to_line_2(user("Now fix the login page"))
    assert (report.state.wanted, texts(report.state.instructions)) == ("Now fix the login page", ["No Redis."])
    assert not re.search("Speed up|Half of", render_handoff(report).partition("## Worth a look")[0])


def test_a_dismissed_point_does_not_come_back_as_a_rule(home):
    record = stored(user("Never use Redis in the kiosks."), agent("Noted."))
    point = record.report.items[0]
    fact = Fact(role="instruction", text="No Redis.", evidence=point.evidence[0])
    point.trusted, record.report.extractor, record.report.reading = True, "exchange", Reading(state=[fact])
    write.save(record)
    assert texts(corrections.find(record.id)[0].report.state.instructions) == ["No Redis."]
    corrections.dismiss(point.id)
    assert corrections.find(record.id)[0].report.state.instructions == []


def test_a_title_passes_over_words_that_name_no_subject():
    assert report_of(user("look at this"), *proposed("ok")).session.title == "Split the cache"
    assert report_of(user("Add a CSV export to orders. Be quick.")).session.title == "Add a CSV export to orders."


def long_session(*ending):
    topics = [f"module{number} " + "in great detail " * 12 for number in range(30)]
    topics[3] = "the invoices"
    turns = [turn for topic in topics for turn in (user(f"Rework {topic}."), agent(f"Reworked {topic}. " * 4))]
    return report_of(*turns, user("Now release version two"), *ending)


@pytest.mark.parametrize("budget", [150, 400, 2000])
def test_a_handoff_fits_its_budget_and_starts_with_the_request(budget):
    handoff = render_handoff(long_session(shell("make", "unknown")), budget)
    assert len(handoff) < 4 * budget
    assert "Now release version two" in handoff.split("\n## ")[1]


def test_a_session_that_finished_cleanly_gets_a_shorter_handoff():
    finished = long_session(agent("Released."), Turn(0, "event", event="turn_ended"))
    assert len(render_handoff(finished)) < len(render_handoff(long_session(shell("make", "unknown")))) / 2


def test_a_next_goal_brings_in_what_bears_on_it():
    report = long_session(shell("make", "unknown"))
    assert "invoices" not in render_handoff(report, 600)
    assert "Rework the invoices" in render_handoff(report, 600, "send invoices")


@given(st.lists(st.from_regex(r"[A-Z][a-z]{2,8}( [a-z]{3,8}){1,9}\.", fullmatch=True), min_size=1), st.integers(0, 300))
@example(["Ask the devs.", "Then deploy."], 0)
def test_shortening_keeps_sentences_whole(said, size):
    kept = sentences(shortened(" ".join(said), size).replace(GAP, ""))
    assert kept
    assert set(kept) <= set(said)


def test_a_heading_comes_only_with_what_it_heads():
    parts = (
        f"{heading}\nThe step that belongs under this heading takes a good many words to say."
        for heading in ("## Context", "**Changes**", "3. **Known issues**", "What changed:", "## Verification")
    )
    text = "\n".join(["# Split the cache", *parts])
    for size in range(20, len(text), 20):
        for outline in (True, False):
            assert not re.search(r"(?:Context|\*\*|:|Verification)\s+\[…\]", shortened(text, size, outline=outline))


OPTIONS = "\n".join(f"{number}. Take way{number}, " + "which is long to tell " * 6 for number in range(1, 8))


@pytest.mark.parametrize("budget", range(150, 700, 50))
def test_an_earlier_pick_is_quoted_only_with_the_option_that_it_picked(budget):
    turns = user("Speed up the prices"), agent(OPTIONS + "\nWhich?"), user("4"), agent("Done.")
    handoff = render_handoff(report_of(*turns, user("Now write the changelog entry")), budget)
    assert ('"4"' in handoff) == ("way4" in handoff)
    assert budget < 400 or "way4" in handoff


def test_a_yes_whose_question_is_gone_is_not_quoted():
    turns = user("Speed up the prices"), shell("ls"), user("yes"), agent("Done."), user("Now write the changelog")
    assert '"yes"' not in render_handoff(report_of(*turns))


@pytest.mark.parametrize(
    ("words", "overtaken"),
    [
        ("actually, make it a mise task", True),
        ("Use a mise task instead", True),
        ("also add it to the README", False),
        ("wait for the build to end first", False),
        ("no tests are needed", False),
    ],
)
def test_a_change_of_course_stands_apart_from_what_was_agreed(words, overtaken):
    turns = user("Lint the docs"), agent("Shall I add a git hook?"), user("yes"), shell("ls"), user(words, via="queued")
    handoff = render_handoff(report_of(*turns))
    now = handoff.split("\n## ")[1]
    assert (words in now, "git hook" in now, "git hook" in handoff) == (True, not overtaken, True)


@pytest.mark.parametrize("budget", range(150, 400, 10))
def test_an_earlier_agreement_comes_with_the_change_of_course_after_it(budget):
    turns = user("Lint the docs"), agent("Shall I add a git hook?"), user("yes"), agent("Adding.")
    later = user("actually, make it a mise task. " + "Be thorough. " * 15), agent("Done."), user("Write a changelog")
    handoff = render_handoff(report_of(*turns, *later), budget)
    assert "git hook" not in handoff or "mise task" in handoff


def test_a_request_about_this_session_does_not_lean_on_the_reply():
    state = report_of(user("Fix the cache"), agent("Fixed."), user("Commit the work of this session")).state
    assert texts(state.request) == ["Commit the work of this session"]


def test_a_failed_check_is_told_once():
    handoff = render_handoff(report_of(user("Fix the cache"), shell("pnpm test", "failed", "Error: no display")))
    assert (handoff.count("`pnpm test` failed"), "no display" in handoff) == (1, True)


def test_edits_that_are_neither_in_the_checkout_nor_committed_are_doubted(repo):
    repo.write("kept.py", "")
    committed = shell("git commit", output=f"[main {repo.commit('Keep it')[:7]}] Keep it")
    for turns, doubted in (((edit("kept.py"), committed), False), ((committed, edit("kept.py")), True)):
        handoff = render_handoff(report_of(*turns, shell("make", "unknown"), workspace=Workspace(repo.root)))
        assert ("Check that this checkout has the edits to 1 file" in handoff) == doubted


def test_a_no_to_a_question_leaves_the_request_current():
    turns = user("Lint the docs"), shell("ls"), user("No", via="answer", asked="The changelog too?")
    assert "Lint the docs" in render_handoff(report_of(*turns)).split("\n## ")[1]
