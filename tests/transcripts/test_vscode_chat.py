import pytest

from recovery.transcripts.ending import judge_ending


def request(text, *response, **fields):
    return {"requestId": text, "message": {"text": text}, "response": list(response), **fields}


def test_a_sentence_is_joined_around_a_file_name(load):
    reference = {"kind": "inlineReference", "inlineReference": {"path": "/app/a.ts"}}
    reply = ({"value": "It is in "}, reference, {"value": " now.\n\nAll done."})
    session = load({"sessionId": "s", "requests": [request("Move it.", *reply, result={})]})
    assert [turn.text for turn in session.turns if turn.role == "agent"] == ["It is in a.ts now.", "All done."]


@pytest.mark.parametrize(
    ("fields", "ending"),
    [
        ({"result": {}}, "finished"),
        ({}, "interrupted"),
        ({"result": {}, "isCanceled": True}, "interrupted"),
        ({"result": {"errorDetails": {"message": "Rate limit"}}}, "interrupted"),
    ],
)
def test_endings(load, fields, ending):
    assert judge_ending(load({"requests": [request("Go.", {"value": "Done."}, **fields)]}))[0] == ending


def test_the_log_cites_the_line_that_wrote_the_text_and_keeps_undone_requests(load):
    session = load(
        {"kind": 0, "v": {"requests": [request("Use Redis.")]}},
        {"kind": 2, "k": ["requests"], "i": 0, "v": [request("Use SQLite.", {"value": "Do"})]},
        {"kind": 2, "k": ["requests", 0, "response"], "i": 0, "v": [{"value": "Done."}]},
        {"kind": 1, "k": ["requests", 0, "result"], "v": {}},
    )
    found = [(turn.line, turn.text, turn.abandoned) for turn in session.turns if turn.text]
    assert found == [(1, "Use Redis.", True), (2, "Use SQLite.", False), (3, "Done.", False)]
    assert judge_ending(session)[0] == "finished"
