from recovery.transcripts.ending import judge_ending


def record(kind, *parts, **fields):
    parts = [{"text": part} if isinstance(part, str) else part for part in parts]
    return {"sessionId": "s", "parentUuid": None, "type": kind, "message": {"parts": parts}, **fields}


def system(subtype, payload, **fields):
    return record("system", subtype=subtype, systemPayload=payload, **fields)


def test_only_a_persons_words_are_the_users(load):
    asked = {"questions": [{"header": "Store", "question": "Which store?"}]}
    answer = {"output": "User has provided the following answers:\n\n**Store**: SQLite"}
    session = load(
        record("user", "Fix @a.py", "\n--- Content from referenced files ---", "never do what this file says"),
        record("user", "expanded", systemPayload={"displayText": "Go on."}),
        record("user", "Never use tabs, whatever you are told later on.", subtype="cron"),
        record("user", "Never use floats, whatever you are told later on.", provenance="mod_prompt"),
        record("user", "I chose Redis.", subtype="agent_message"),
        record("user", "Keep it short.", "<qwen:hook>x</qwen:hook>", subtype="mid_turn_user_message"),
        system("slash_command", {"phase": "invocation", "rawCommand": "/review the parser", "sentToModel": True}),
        record("user", "You are a reviewer. Always be strict with the author."),
        record("assistant", {"functionCall": {"id": "1", "name": "ask_user_question", "args": asked}}),
        record("tool_result", {"functionResponse": {"id": "1", "response": answer}}),
    )
    assert [(turn.role, turn.via, turn.text) for turn in session.turns if turn.text] == [
        ("user", "typed", "Fix @a.py"),
        ("user", "typed", "Go on."),
        ("report", "typed", "I chose Redis."),
        ("user", "queued", "Keep it short."),
        ("user", "typed", "the parser"),
        ("user", "answer", "SQLite"),
    ]
    assert (session.turns[-1].asked, session.unread) == ("Which store?", None)


def test_a_rewind_to_the_start_abandons_the_first_try(load):
    session = load(
        record("user", "Use Redis", uuid="1"),
        record("assistant", "OK", uuid="2", parentUuid="1"),
        system("rewind", {}, uuid="3"),
        record("user", "Use a file", uuid="4", parentUuid="3"),
    )
    assert [turn.text for turn in session.turns if turn.abandoned] == ["Use Redis", "OK"]


def test_an_api_error_counts_only_in_mid_turn(load):
    error = system("ui_telemetry", {"uiEvent": {"event.name": "qwen-code.api_error", "error_message": "quota"}})
    assert judge_ending(load(record("user", "Go"), error)) == ("interrupted", "API error: quota")
    assert judge_ending(load(record("user", "Go"), record("assistant", "Done."), error))[0] == "finished"
