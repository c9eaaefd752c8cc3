from recovery.transcripts.ending import judge_ending

START = {"type": "session_start", "id": "d", "cwd": "/p"}


def message(role, content, **fields):
    return {"type": "message", "id": "m", "message": {"role": role, "content": content, **fields}}


def call(name, **arguments):
    return message("assistant", [{"type": "tool_use", "id": "1", "name": name, "input": arguments}])


def said(session):
    assert session.unread is None
    return [(turn.role, turn.text) for turn in session.turns if turn.text]


def test_only_a_persons_words_are_the_users(load):
    answer = {"type": "tool_result", "tool_use_id": "1", "content": "1. [question] Which store?\n[answer] SQLite"}
    session = load(
        START,
        message("user", "Never use tabs, whatever you are told later on.", visibility="llm_only"),
        message("user", "Login failed.", visibility="user_only"),
        message("user", "Add a cache."),
        call("AskUser", questionnaire="1. [question] Which store?\n[option] SQLite\n[option] Redis"),
        message("user", [answer, {"type": "text", "text": "Here is some more for the tool to go on."}]),
        message("user", "Request cancelled by user"),
    )
    assert said(session) == [("user", "Add a cache."), ("user", "SQLite")]
    assert judge_ending(session) == ("interrupted", "you stopped the agent")


def test_a_subagents_brief_is_not_the_users(load):
    assert said(load(START | {"callingSessionId": "p"}, message("user", "Look."))) == [("plan", "Look.")]


def test_todos_written_as_text(load):
    session = load(START, call("TodoWrite", todos="1. [completed] Read\n2. [in_progress] Write\n3. [cancelled] Ship"))
    assert [(todo.text, todo.status) for todo in session.todos] == [("Read", "completed"), ("Write", "in_progress")]


def test_its_stream_is_not_taken_for_claude_codes(load):
    session = load(
        {"type": "system", "subtype": "init", "session_id": "d", "cwd": "/p"},
        {"type": "message", "id": "1", "session_id": "d", "role": "user", "text": "Go"},
        {"type": "message", "id": "2", "session_id": "d", "role": "assistant", "text": "Done."},
        {"type": "completion", "finalText": "Done."},
    )
    assert (session.agent, said(session)) == ("Droid", [("user", "Go"), ("agent", "Done.")])
