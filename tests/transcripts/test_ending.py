import pytest

from extractors.turns import ToolCall, Turn
from recovery.transcripts.ending import judge_ending
from recovery.transcripts.session import Session

DONE = Turn(2, "agent", "Done.")
HUNG = Turn(2, "tool", tool=ToolCall("Bash", "shell", "pytest tests"))
READ = Turn(3, "tool", tool=ToolCall("Read", "read", "a.py", outcome="ok"))
FINISHED = ("finished", "the agent ended its turn")


def judge(*turns):
    return judge_ending(Session("test", "Test", turns=[Turn(1, "user", "go"), *turns]))


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        ([], ("interrupted", "your last message got no reply")),
        ([HUNG, READ], ("interrupted", "during `pytest tests` (no result)")),
        ([READ], ("interrupted", "after Read a.py (no reply)")),
        ([HUNG, Turn(3, "event", event="interrupted")], ("interrupted", "you stopped the agent during `pytest tests`")),
        (
            [Turn(2, "event", "API Error: rate limit", event="api_error"), Turn(3, "event", event="turn_ended")],
            ("interrupted", "API error: rate limit"),
        ),
        ([Turn(2, "tool", tool=ToolCall("Ask", "ask", "Why?"))], ("awaiting_user", "the agent asked: Why?")),
        ([HUNG, DONE], FINISHED),
        ([DONE, Turn(3, "user", "keep auth", via="command"), Turn(4, "summary", "So far")], FINISHED),
        ([DONE, Turn(3, "user", "undo", abandoned=True)], FINISHED),
    ],
)
def test_endings(turns, expected):
    assert judge(*turns) == expected


@pytest.mark.parametrize(
    ("text", "ending"),
    [
        ("Fixed. Want me to open a pull request?", "finished"),
        ("Fixed. What would you like to do next?", "finished"),
        ('You asked "which is faster?" and it is the first.', "finished"),
        ("Two stores would work. **Which do you prefer?**", "awaiting_user"),
        ("I cannot continue without the staging address.", "awaiting_user"),
        ("Now the tests:", "interrupted"),
    ],
)
def test_only_a_blocking_question_awaits_the_user(text, ending):
    assert judge(Turn(2, "agent", text))[0] == ending


def test_a_session_that_ends_on_its_plan_was_not_cut_off():
    def plan(outcome):
        return Turn(2, "tool", tool=ToolCall("ExitPlanMode", "plan", outcome=outcome))

    stop = Turn(3, "event", event="interrupted")
    assert {judge(*turns)[0] for turns in ([plan("rejected"), stop], [plan("rejected")])} == {"awaiting_user"}
    assert {judge(*turns)[0] for turns in ([plan("ok")], [plan("rejected"), HUNG, stop])} == {"interrupted"}
