import json

import pytest

from recovery.core.errors import TranscriptError
from recovery.transcripts import read


def row(kind, content, **fields):
    return {"type": kind, "sessionId": "s1", "parentUuid": None, "message": {"content": content}, **fields}


def user(content, **fields):
    return row("user", content, **fields)


def agent(content, **fields):
    return row("assistant", content, **fields)


def call(call_id, name, arguments, **fields):
    return agent([{"type": "tool_use", "id": call_id, "name": name, "input": arguments}], **fields)


def result(call_id, text, error=False, **fields):
    return user([{"type": "tool_result", "tool_use_id": call_id, "content": text, "is_error": error}], **fields)


def queue(operation, content=None):
    return {"type": "queue-operation", "sessionId": "s1", "operation": operation, "content": content}


def said(session):
    return [(turn.role, turn.text) for turn in session.turns if turn.text]


def words(session):
    return [(turn.line, turn.via, turn.text) for turn in session.turns if turn.role == "user"]


def test_identity(load, tmp_path):
    session = load({"type": "ai-title", "aiTitle": "Cache"}, user("hi", cwd="/app", gitBranch="fix"))
    assert (session.format, session.title, session.cwd, session.branch) == ("claude-code", "Cache", "/app", "fix")
    assert session.resume_command == "claude --resume s1"
    assert session.transcript == str(tmp_path / "session.jsonl")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("first<system-reminder>be brief</system-reminder>second", ["first", "second"]),
        ("keep <recover-memory>old decision</recover-memory> this", ["keep", "this"]),
        ("why is <system-reminder> in the log?", ["why is <system-reminder> in the log?"]),
        ("<command-message>x</command-message>\n<command-args>use Redis</command-args>", ["use Redis"]),
        ("<command-name>/clear</command-name><command-args></command-args>", []),
        ("<bash-stdout>ok</bash-stdout><bash-stderr></bash-stderr>", []),
        ("<task-notification><result>done</result></task-notification>\nRead the output file", []),
        ("see " + "QUJD" * 500 + " above", ["see", "above"]),
    ],
)
def test_only_typed_words_are_the_users(load, text, expected):
    assert [text for _, _, text in words(load(user(text)))] == expected


def test_queued_prompts_count_once(load):
    session = load(
        queue("enqueue", "use tabs"),
        queue("remove"),
        {"type": "attachment", "attachment": {"type": "queued_command", "prompt": "use tabs"}},
        {"type": "attachment", "attachment": {"type": "hook_success", "content": "from a hook"}},
        queue("enqueue", "no mocks"),
        queue("remove"),
        agent("Noted."),
        queue("enqueue", "and rename it"),
        queue("enqueue", '{"task_id":"b1","description":"build"}'),
    )
    assert words(session) == [(3, "queued", "use tabs"), (5, "queued", "no mocks"), (8, "undelivered", "and rename it")]


def test_rejections_and_answers(load):
    refusal = "The user doesn't want to proceed. So the user said:\nkeep the API\n\nNote: The user's next message may"
    session = load(
        call("a", "Edit", {"file_path": "api.py"}),
        result("a", refusal, error=True),
        call("b", "AskUserQuestion", {"questions": [{"question": "Which store?"}]}),
        result("b", "answered", toolUseResult={"answers": {"Which store?": "SQLite"}}),
    )
    assert words(session) == [(2, "rejection", "keep the API"), (4, "answer", "SQLite")]
    assert (session.turns[0].tool.outcome, session.turns[-1].asked) == ("rejected", "Which store?")


def test_parallel_calls_pair_by_id_and_are_no_rewind(load):
    session = load(
        call("a", "Bash", {"command": "make\n  test"}, uuid="1"),
        call("b", "Edit", {"file_path": "x.py", "old_string": "p", "new_string": "q"}, uuid="2", parentUuid="1"),
        call("c", "Edit", {"file_path": "x.py", "old_string": "q", "new_string": "p"}, uuid="3", parentUuid="2"),
        result("b", "updated", uuid="4", parentUuid="2"),
        result("a", "Exit code 2", error=True, uuid="5", parentUuid="1"),
        agent("It fails.", uuid="6", parentUuid="5"),
    )
    shell, edit, revert = (turn.tool for turn in session.turns[:3])
    assert (shell.target, shell.outcome, shell.output, shell.output_line) == ("make test", "failed", "Exit code 2", 5)
    assert (edit.files, edit.outcome, revert.outcome) == (["x.py"], "ok", "unknown")
    assert edit.before == revert.after != edit.after == revert.before
    assert not any(turn.abandoned for turn in session.turns)


def test_a_rewind_abandons_the_old_branch_despite_gaps_and_loops(load):
    session = load(
        agent("Ready.", uuid="1", parentUuid="1"),
        user("try Redis", uuid="2", parentUuid="1"),
        agent("Redis it is.", uuid="3", parentUuid="2"),
        user("try SQLite", uuid="4", parentUuid="1"),
        agent("SQLite it is.", uuid="5", parentUuid="lost"),
    )
    assert [turn.text for turn in session.turns if turn.abandoned] == ["try Redis", "Redis it is."]


def test_compaction_and_its_copies(load):
    opening = [user("start", uuid="1"), agent("Started.", uuid="2", parentUuid="1")]
    session = load(
        *opening,
        user("more", uuid="3", parentUuid="2"),
        {"type": "system", "subtype": "compact_boundary", "uuid": "4", "parentUuid": None},
        user("So far: a start.", uuid="5", parentUuid="4", isCompactSummary=True),
        *opening,
        user("go on", uuid="6", parentUuid="2"),
    )
    assert [turn.role for turn in session.turns] == ["user", "agent", "user", "event", "summary", "user"]
    assert not any(turn.abandoned for turn in session.turns)


def test_a_fork_takes_its_own_id(load):
    session = load(user("old", sessionId="s0"), user("new"))
    assert (session.native_id, session.parent_id) == ("s1", "s0")
    assert [turn.inherited for turn in session.turns] == [True, False]


def test_tasks_plans_and_api_errors(load):
    session = load(
        user("Implement the following plan:\n\nSplit the parser."),
        call("a", "TaskCreate", {"subject": "Split"}),
        result("a", "Task #7 created successfully"),
        call("b", "TaskUpdate", {"taskId": "7", "status": "in_progress"}),
        agent("API Error: 529", isApiErrorMessage=True),
    )
    assert [(todo.text, todo.status, todo.line) for todo in session.todos] == [("Split", "in_progress", 2)]
    assert said(session) == [("plan", "Split the parser."), ("event", "API Error: 529")]


@pytest.mark.parametrize(("day", "outlived"), [("01", False), ("04", True)])
def test_subagents_are_attached(load, tmp_path, day, outlived):
    path = tmp_path / "session" / "subagents" / "agent-x.jsonl"
    path.parent.mkdir(parents=True)
    fields = {"isSidechain": True, "agentId": "x", "timestamp": f"2026-03-{day}T10:00:05Z"}
    rows = [user("Look around", **fields), agent("The lock is global.", **fields), agent("Found it.", **fields)]
    path.write_text("\n".join(map(json.dumps, rows)), encoding="utf-8")
    session = load(call("a", "Agent", {}), result("a", "Found it.", timestamp="2026-03-01T10:01:00Z"))
    reports = {(turn.text, turn.file) for turn in session.turns if turn.role == "report"}
    assert reports == {("The lock is global.", str(path)), ("Found it.", "")}
    assert bool(session.missing) == outlived
    path.with_name("agent-y.jsonl").touch()
    assert [loss.problem for loss in load(user("hi")).damage] == ["agent-y.jsonl is empty or unreadable"]
    assert (read(path).native_id, words(read(path))) == ("x", [])


def test_a_misshapen_record_costs_only_itself(load):
    session = load(user("one"), {"type": "assistant", "message": 7}, user("two"))
    assert said(session) == [("user", "one"), ("user", "two")]
    assert [loss.line for loss in session.damage] == [2]


def test_bad_input_is_named(load, tmp_path):
    for attempt, message in [
        (lambda: read(tmp_path / "gone"), "does not exist"),
        (lambda: read(tmp_path), "is a folder"),
        (load, "is empty"),
        (lambda: load(b"\x89PNG\0\0"), "not a transcript"),
        (lambda: load(user("hi")) and read(tmp_path / "session.jsonl", "s2"), "holds no session"),
    ]:
        with pytest.raises(TranscriptError, match=message):
            attempt()


def test_a_huge_line_keeps_its_text_and_drops_its_blobs(load):
    blob = "QUJD" * (4 << 20)
    session = load(
        user([{"type": "image", "source": {"data": blob}}, {"type": "text", "text": f"See {blob[:5000]} here"}])
    )
    assert (said(session), session.damage) == ([("user", "See"), ("user", "here")], [])


def test_a_call_with_no_result_has_an_unknown_outcome(load):
    session = load(call("a", "Bash", {"command": "make"}), agent("Next."), call("b", "Bash", {"command": "ls"}))
    assert [turn.tool.outcome for turn in session.turns if turn.tool] == ["unknown", "unknown"]


def test_hidden_thinking_gives_no_turn(load):
    assert [
        turn.role for turn in load(user("hi"), agent([{"type": "thinking", "thinking": "", "signature": "x"}])).turns
    ] == ["user"]


def test_a_growing_file_only_adds_turns(load):
    late = json.dumps(agent("Two.")).encode()
    early, grown = load(user("One."), late[:30]), load(user("One."), late)
    assert (early.id, said(early) + [("agent", "Two.")]) == (grown.id, said(grown))  # noqa: RUF005


def test_a_persisted_output_gives_its_preview(load):
    text = "<persisted-output>\nOutput too large (54KB). Full output saved to: /x.txt\n\nPreview (first 2KB):\n3 failed\n...\n</persisted-output>"  # noqa: E501
    assert load(call("a", "Bash", {"command": "make"}), result("a", text)).turns[0].tool.output == "3 failed"


def test_unknown_records_are_counted_and_no_turns_is_incomplete(load):
    session = load(row("utterance", "hi"), row("utterance", "ho"), row("progress", ""))
    assert session.unknown_types == {"utterance": 2}
    assert session.missing == "no turn of the conversation could be read (records of unknown type: 2)"


def test_a_giant_session_lets_go_of_old_successful_output(load, monkeypatch):
    monkeypatch.setattr("recovery.transcripts.builder.DETAILED_TURNS", 1)
    rows = [(call("a", "Bash", {"command": "make"}), result("a", "out", error)) for error in (False, True, False)]
    assert [turn.tool.output for turn in load(*(row for pair in rows for row in pair)).turns] == ["", "out", "out"]


@pytest.mark.parametrize("status", ["cancelled", "deleted"])
def test_a_dropped_task_is_neither_open_nor_done(load, status):
    session = load(
        user("Split the parser."),
        call("a", "TaskCreate", {"subject": "Split"}),
        result("a", "Task #7 created successfully"),
        call("b", "TaskUpdate", {"taskId": "7", "status": status}),
    )
    assert session.todos == []
