from recovery.transcripts.ending import judge_ending


def node(parent, role, text, **fields):
    return {"parent": parent, "message": {"author": {"role": role}, "content": {"parts": [text]}, **fields}}


def test_a_retried_reply_is_abandoned_and_hidden_text_is_dropped(load):
    mapping = {
        "r": node(None, "user", "custom instructions", metadata={"is_visually_hidden_from_conversation": True}),
        "a": node("r", "user", "Pick one."),
        "b": node("a", "assistant", "SQLite."),
        "c": node("a", "assistant", "Redis."),
        "d": node("c", "user", "Why?"),
    }
    session = load([{"id": "x", "current_node": "b", "mapping": mapping}])
    found = [(turn.text, turn.abandoned) for turn in session.turns]
    assert found == [("Pick one.", False), ("Redis.", True), ("Why?", True), ("SQLite.", False)]
    assert judge_ending(session)[0] == "finished"


def test_the_latest_conversation_is_taken_and_half_a_reply_is_interrupted(load):
    new = {"id": "new", "mapping": {"a": node(None, "assistant", "First", create_time=1.8e9, status="in_progress")}}
    old = {"id": "old", "mapping": {"a": node(None, "assistant", "Done.", create_time=1.7e9)}}
    session = load([new, old])
    assert (session.native_id, judge_ending(session)[0]) == ("new", "interrupted")


def test_parents_that_loop_lose_nothing(load):
    session = load([{"id": "x", "mapping": {"a": node("b", "user", "One."), "b": node("a", "assistant", "Two.")}}])
    assert [turn.text for turn in session.turns] == ["One.", "Two."]
