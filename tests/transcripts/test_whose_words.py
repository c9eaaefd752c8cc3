"""The user is a person who typed or picked the words."""

import pytest

from recovery.stages.state import describe_state
from recovery.transcripts.injected import REQUEST_MARK
from tests.transcripts.test_claude_code import agent, call, queue, result, said, user, words

ASK = "Sort the rows by block."


@pytest.mark.parametrize(
    "text",
    [
        f"<system-instruction>\nYou are working inside a wrapper.\n</system-instruction>\n\n{ASK}",
        f"<recommended_plugins>\n- Calendar\n</recommended_plugins>\n{ASK}",
        f'<harness_context v="2">\nNever push.\n</harness_context>\n<billing-notice>low</billing-notice>\n{ASK}',
        f"{ASK}\n\n<environment_details>\n3 open tabs\n</environment_details>",
    ],
)
def test_a_clients_blocks_are_left_out(load, text):
    assert said(load(user(text))) == [("user", ASK)]


@pytest.mark.parametrize(
    "text",
    [
        "<div>\n<p>Hi</p>\n</div>\nCentre it.",
        "<acceptance_criteria>\nNever use floats.\n</acceptance_criteria>\nBuild it.",
        "<context>\nWe are offline.\n</context>\n<output_format>CSV</output_format>",
        "<app-notification>Saved</app-notification>\nMake it green.",
        "<push-notification>\n<id>4</id>\n</push-notification>\nWhy does this XML not parse?",
        "<session-info>\n4\n</session-info>\nRename session-info.",
        "The server sends:\n<session-state>\nidle\n</session-state>",
        "Another Claude session sent a message: what does that mean?",
        "/export is broken for large files",
    ],
)
def test_a_persons_own_markup_stays(load, text):
    assert words(load(user(text))) == [(1, "typed", text)]


@pytest.mark.parametrize(
    ("text", "marks", "expected"),
    [
        ("Another Claude session sent a message:\n<agent-message>Use X.</agent-message>\nTake care.", {}, "report"),
        ("Another Claude session sent a message:\nUse X.", {}, "report"),
        ("Use X.", {"origin": {"kind": "peer"}}, "report"),
        ("Use X.", {"origin": {"kind": "human"}}, "user"),
        ("Use X.", {"origin": {"kind": "auto-continuation"}}, None),
        ("Use X.", {"promptSource": "system"}, None),
        ("PLEASE IMPLEMENT THIS PLAN:\nUse X.", {}, "plan"),
        ("Operation stopped by hook: busy.\n\nUse X.", {}, None),
        ("SubagentStop hook feedback:\nUse X.", {}, None),
    ],
)
def test_prompts_that_others_send(load, text, marks, expected):
    session = load(queue("enqueue", text), queue("dequeue"), user(text, **marks))
    assert set(said(session)) == ({(expected, "Use X.")} if expected else set())


@pytest.mark.parametrize(
    "command", ["<command-name>/model</command-name><command-args>opus</command-args>", "/model opus"]
)
def test_a_built_in_commands_argument_is_no_request(load, command):
    state = describe_state(load(user(command), user(ASK), agent("Sorting."), user(command), agent("Sorted.")))
    assert (state.goal, state.last_request) == (ASK, ASK)


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("User responses:\n1. SQLite\n2. No, never", [("Store?", "SQLite"), ("Cache?", "No, never")]),
        ("User responses:\n1. No answer\n2. Yes:\n3. times", [("Cache?", "Yes:\n3. times")]),
        ('User has answered your questions: "Store?"="SQLite". You can now continue.', [("Store?", "SQLite")]),
        ('{"answers": {"Store?": ["SQLite"]}}', [("Store?", "SQLite")]),
        ("User cancelled the questions.", []),
    ],
)
def test_answers_through_a_wrappers_tool(load, reply, expected):
    questions = {"questions": [{"question": "Store?"}, {"question": "Cache?"}]}
    session = load(call("a", "mcp__host__AskUserQuestion", questions), result("a", [{"type": "text", "text": reply}]))
    assert [(turn.asked, turn.text) for turn in session.turns if turn.via == "answer"] == expected


def test_codex_announces_what_a_person_sends(load):
    def item(text):
        return {"type": "response_item", "payload": {"type": "message", "role": "user", "content": [{"text": text}]}}

    typed = "<task>Sort the rows.</task>"
    event = {"type": "event_msg", "payload": {"type": "user_message", "message": typed}}
    assert said(load(item("<weather>Rain.</weather>"), item(typed), event)) == [("user", typed)]


def test_gemini_displays_the_earlier_prompt_for_our_request(load):
    session = load(
        {"sessionId": "s", "projectHash": "p"},
        {"id": "1", "type": "user", "content": [{"text": ASK}]},
        {"id": "2", "type": "gemini", "content": "Sorted."},
        {
            "id": "3",
            "type": "user",
            "content": [{"text": f"{REQUEST_MARK} Record."}],
            "displayContent": [{"text": ASK}],
        },
        {"id": "4", "type": "gemini", "content": "Recorded."},
    )
    assert said(session) == [("user", ASK), ("agent", "Sorted.")]
