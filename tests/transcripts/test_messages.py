import json

from recovery.transcripts import read_all
from recovery.transcripts.ending import judge_ending


def message(role, content):
    return {"role": role, "content": content}


def test_anthropic_blocks_one_message_a_line(load):
    session = load(
        message("user", "Run it."),
        message("assistant", [{"type": "tool_use", "id": "t", "name": "bash", "input": {"command": "make"}}]),
        message("user", [{"type": "tool_result", "tool_use_id": "t", "content": "no rule", "is_error": True}]),
        message("assistant", "There is no Makefile."),
    )
    assert [(turn.line, turn.role) for turn in session.turns] == [(1, "user"), (2, "tool"), (4, "agent")]
    assert (session.turns[1].tool.outcome, judge_ending(session)[0]) == ("failed", "finished")


def test_a_result_sent_as_a_user_message_is_not_the_users(load):
    reply = message("assistant", "Building.\n```bash\nmake\n```")
    session = load([message("user", "Go."), reply, message("user", "<returncode>2</returncode>\nno rule")])
    call = session.turns[-1].tool
    assert (call.target, call.outcome) == ("make", "failed")


def test_conversations_that_open_alike_are_separate_sessions(tmp_path):
    opening = [message("user", "Hi"), message("assistant", "Hello!")]
    path = tmp_path / "chats.jsonl"
    lines = (json.dumps({"messages": [*opening, message("user", text)]}) for text in ("Tea?", "Coffee?"))
    path.write_text("\n".join(lines), encoding="utf-8")
    first, second = read_all(path)
    assert (first.turns[-1].line, second.turns[-1].line) == (1, 2)
    assert first.id != second.id
