import json

META = {"type": "session_meta", "payload": {"id": "c1", "cwd": "/app", "git": {"branch": "main"}}}


def item(kind, **fields):
    return {"type": "response_item", "payload": {"type": kind, **fields}}


def event(kind, **fields):
    return {"type": "event_msg", "payload": {"type": kind, **fields}}


def message(role, text):
    return item("message", role=role, content=[{"type": "input_text", "text": text}])


def exchange(name, arguments, output):
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return item("function_call", name=name, arguments=text), item("function_call_output", output=output)


def test_the_two_streams_give_one_conversation(load):
    session = load(
        META,
        message("developer", "rules"),
        message("user", "# AGENTS.md instructions for /app\nbe tidy"),
        message("user", "again"),
        event("user_message", message="again"),
        event("agent_message", message="Done."),
        message("assistant", "Done."),
        event("item_completed", item={"type": "UserMessage", "content": [{"text": "again"}]}),
    )
    assert [(t.line, t.role, t.text) for t in session.turns] == [
        (4, "user", "again"),
        (7, "agent", "Done."),
        (8, "user", "again"),
    ]
    assert (session.cwd, session.branch, session.resume_command) == ("/app", "main", "codex resume c1")


def test_tools(load):
    session = load(
        META,
        *exchange("exec_command", {"cmd": "make"}, "Process running with session ID 9\nOutput:\nbuilding"),
        *exchange("write_stdin", {"session_id": 9}, "Process exited with code 2\nOutput:\nno rule"),
        *exchange("apply_patch", "*** Begin Patch\n*** Update File: a.py\n-x\n+y", "apply_patch verification failed"),
        *exchange("update_plan", {"plan": [{"step": "Port", "status": "pending"}]}, "Plan updated"),
        *exchange(
            "request_user_input",
            {"questions": [{"id": "db", "question": "Which store?"}]},
            json.dumps({"answers": {"db": {"answers": ["SQLite"]}}}),
        ),
    )
    make, patch = (turn.tool for turn in session.turns[:2])
    assert (make.target, make.outcome, make.output) == ("make", "failed", "building\nno rule")
    assert (patch.files, patch.outcome) == (["a.py"], "failed")
    assert [todo.text for todo in session.todos] == ["Port"]
    assert (session.turns[-1].asked, session.turns[-1].text) == ("Which store?", "SQLite")


def test_a_rollback_abandons_whole_turns(load):
    talk = [message("user", "one"), message("assistant", "1"), message("user", "two"), message("assistant", "2")]
    session = load(META, *talk, event("thread_rolled_back", num_turns=1), message("user", "three"))
    assert [turn.text for turn in session.turns if turn.abandoned] == ["two", "2"]


def test_a_subagent_leaves_out_its_copy_of_the_parent(load):
    own = {"id": "019d0000-0002-7000", "forked_from_id": "c1", "source": {"subagent": {}}}
    session = load(
        {"type": "session_meta", "payload": own},
        META,
        event("task_started", turn_id="019d0000-0001-7000"),
        message("user", "the parent's prompt"),
        event("task_started", turn_id="019d0000-0003-7000"),
        message("user", "Review the parser."),
    )
    assert (session.native_id, session.parent_id) == (own["id"], "c1")
    assert [(turn.role, turn.text) for turn in session.turns] == [("plan", "Review the parser.")]


def test_the_old_format_and_an_id_that_survives_growth(load):
    context = "<environment_context><cwd>/old</cwd></environment_context>"
    rows = [message(*pair)["payload"] for pair in [("user", context), ("user", "hi"), ("assistant", "Hello.")]]
    first, grown = load({"record_type": "state"}, *rows), load({"record_type": "state"}, *rows, rows[1])
    assert (first.cwd, len(first.turns)) == ("/old", 2)
    assert first.native_id == grown.native_id != load({"record_type": "state"}, rows[2]).native_id


def test_the_old_header_is_enough(load):
    session = load({"id": "old", "timestamp": "2025-08-01", "instructions": None}, message("user", "hi")["payload"])
    assert (session.format, session.native_id, len(session.turns)) == ("codex", "old", 1)


def test_compaction_copies_are_skipped_and_new_types_counted(load):
    copy = {"type": "compacted", "payload": {"message": "", "replacement_history": [message("user", "hi")["payload"]]}}
    session = load(META, message("user", "hi"), copy, item("hologram"))
    assert ([turn.text for turn in session.turns if turn.text], session.unknown_types) == (["hi"], {"hologram": 1})
