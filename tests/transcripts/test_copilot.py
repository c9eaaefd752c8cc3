import pytest

from recovery.transcripts.ending import judge_ending


def event(kind, **data):
    return {"type": kind, "data": data}


START = event("session.start", sessionId="abc", context={"cwd": "/app", "branch": "main"})
STEP, STEP_END = event("assistant.turn_start"), event("assistant.turn_end")
REPLY = event("assistant.message", content="It works.")


def call(name, arguments, **result):
    return [
        event("tool.execution_start", toolCallId=name, toolName=name, arguments=arguments),
        event("tool.execution_complete", toolCallId=name, **result),
    ]


def test_only_the_person_speaks_as_the_user(load):
    session = load(
        START,
        event("user.message", content="Tidy up", transformedContent="<reminder/> Tidy up"),
        event("user.message", content="Skill text", source="skill-tidy"),
        event("user.message", content="Go on", isAutopilotContinuation=True),
        {**event("user.message", content="Search the repo"), "agentId": "a"},
        {**REPLY, "agentId": "a"},
        *call("bash", {}, success=False, error={"message": "The user rejected this tool call. User feedback: Keep it"}),
        *call("ask_user", {"question": "Which?"}, success=True, result={"content": "User selected: SQLite"}),
    )
    assert [turn.text for turn in session.turns if turn.role == "user"] == ["Tidy up", "Keep it", "SQLite"]
    assert (session.turns[1].role, session.turns[-1].asked, session.branch) == ("report", "Which?", "main")


def test_a_checklist_becomes_todos(load):
    session = load(START, *call("update_todo", {"todos": "- [x] Parse\n- [ ] Test"}, success=True))
    assert [(todo.text, todo.status) for todo in session.todos] == [("Parse", "completed"), ("Test", "pending")]


@pytest.mark.parametrize(
    ("tail", "ending", "detail"),
    [
        ([REPLY, STEP_END, event("session.shutdown")], "finished", "ended its turn"),
        ([REPLY], "interrupted", "cut off"),
        ([*call("bash", '{"command": "ls"}', success=True), STEP_END], "interrupted", "after `ls`"),
        ([REPLY, event("abort")], "interrupted", "you stopped"),
        ([event("session.error", message="quota"), STEP_END], "interrupted", "quota"),
    ],
)
def test_endings(load, tail, ending, detail):
    judged = judge_ending(load(START, STEP, *tail))
    assert judged[0] == ending and detail in judged[1]
