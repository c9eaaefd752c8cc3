import pytest

from recovery.transcripts.ending import judge_ending


def request(text, *response, **fields):
    return {"requestId": text, "message": {"text": text}, "response": list(response), **fields}


def test_a_sentence_is_joined_around_a_file_name(load):
    reference = {"kind": "inlineReference", "inlineReference": {"path": "/app/a.ts"}}
    reply = ({"value": "It is in "}, reference, {"value": " now.\n\nAll done."})
    session = load({"sessionId": "s", "requests": [request("Move it.", *reply, result={})]})
    assert [turn.text for turn in session.turns if turn.role == "agent"] == ["It is in a.ts now.\n\nAll done."]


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


def test_other_parts_do_not_cut_a_reply(load):
    reply = (
        {"kind": "inlineReference", "inlineReference": {"name": "load()", "location": {"uri": {"path": "/a.ts"}}}},
        {"value": " moved to\n"},
        {"kind": "thinking", "value": ""},
        {"kind": "inlineReference", "inlineReference": {"uri": {"path": "/app/b.ts"}, "range": {}}},
        {"kind": "progressMessage", "content": {"value": "Working"}},
        {"value": "```"},
        {"kind": "codeblockUri", "uri": {"path": "/app/b.ts"}},
        {"kind": "markdownVuln", "content": {"value": "\neval(x)\n"}},
        {"value": "```"},
    )
    session = load({"requests": [request("Move it.", *reply, result={})]})
    assert [turn.text for turn in session.turns if turn.role == "agent"] == [
        "load() moved to\nb.ts\n\n```\neval(x)\n```"
    ]


def test_edits_and_answers(load):
    options = [{"label": "On disk", "value": "disk"}]
    reply = (
        {"value": "\n```\n"},
        {"kind": "undoStop"},
        {"kind": "textEditGroup", "uri": {"path": "/a.ts"}},
        {"value": "\n```\n"},
        {"kind": "workspaceEdit", "edits": [{"oldResource": {"path": "/b.ts"}}]},
        {
            "kind": "questionCarousel",
            "questions": [{"id": "q", "title": "Where?", "options": options}],
            "data": {"q": {"selectedValue": "disk"}},
            "isUsed": True,
        },
        {"kind": "questionCarousel", "questions": [{"id": "q", "title": "How long?"}]},
    )
    session = load({"requests": [request("Cache it.", *reply)]})
    assert [turn.text for turn in session.turns if turn.text] == ["Cache it.", "On disk"]
    assert [file for turn in session.turns if turn.tool for file in turn.tool.files] == ["/a.ts", "/b.ts"]
    assert judge_ending(session) == ("awaiting_user", "the agent asked: How long?")
