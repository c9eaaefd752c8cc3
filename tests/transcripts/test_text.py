import pytest

from recovery.core.errors import TranscriptError
from recovery.transcripts.ending import judge_ending
from tests.transcripts.text_files import calls, read_text, said, sample


def test_sample(tmp_path):
    session = read_text(tmp_path / "a.md", sample("text.md"))
    assert (session.format, session.title) == ("text", "Caching tide tables")
    assert [(turn.role, turn.line) for turn in session.turns] == [("user", 3), ("agent", 6), ("user", 8)]
    assert judge_ending(session)[0] == "interrupted"


@pytest.mark.parametrize(
    ("user", "agent"),
    [
        ("User: ", "Assistant: "),
        ("**User**: ", "**Claude:** "),
        ("## Human\n\n", "## 🤖 Assistant\n\n"),
        ("You said:\n", "ChatGPT said:\n"),
    ],
)
def test_label_styles(tmp_path, user, agent):
    reply = f"Like this:\n```\n{user}quoted\n```"
    session = read_text(tmp_path / "a.txt", f"{user}Show me.\n\n{agent}{reply}\n")
    assert (said(session, "user"), said(session, "agent")) == (["Show me."], [reply])


def test_cursor_text(tmp_path):
    text = (
        "user:\n<attached_files>a.py</attached_files>\n<user_query>\nRun it.\n</user_query>\n\nassistant:\n"
        "[Thinking] Use make.\n[Tool call] Shell\n  command: make\n\n[Tool result] Shell\n\nIt builds.\n"
    )
    session = read_text(tmp_path / "a.txt", text)
    assert [said(session, role) for role in ("user", "thinking", "agent")] == [
        ["Run it."],
        ["Use make."],
        ["It builds."],
    ]
    assert calls(session) == [("shell", "make", "ok")]


@pytest.mark.parametrize(
    "text",
    [
        "# Bot\n\n## Usage\n\nUser: hello there\nAssistant: hi\n",
        "# Bot\n\n```\nUser: hello there\nAssistant: hi\n```\n",
        "# Roles\n\n## User\n\nCan read every page.\n\n## Agent\n\nRuns the jobs.\n",
        "User: ana\nAgent: curl/8.0\n" * 5,
        "> systemctl status\n● tides.service\n   Active: running\n",
    ],
)
def test_documents_and_logs_are_not_chats(tmp_path, text):
    with pytest.raises(TranscriptError):
        read_text(tmp_path / "README.md", text)


RECORDS = [
    '{"type": "user", "sessionId": "s", "uuid": "a", "parentUuid": null, "message": {"role": "user", "content": "Hi"}}',
    '{"type": "session_meta", "payload": {"id": "s"}}',
    '{"role": "user", "content": "Hi"}\n{"role": "assistant", "content": "Hello"}',
]


@pytest.mark.parametrize("record", RECORDS)
@pytest.mark.parametrize(
    ("text", "format"),
    [
        ("## User\n\nWhy?\n```\n{}\n```\n\n## Assistant\n\nIt is cut.\n", "text"),
        ("User:\n{}\nAssistant: It is cut.\n", "text"),
        ("> Why?\n  {}\n\n⏺ It is cut.\n", "claude-code-text"),
    ],
)
def test_a_quoted_record_is_part_of_its_message(tmp_path, text, format, record):
    session = read_text(tmp_path / "a.md", text.format(record))
    assert (session.format, said(session, "agent")) == (format, ["It is cut."])


@pytest.mark.parametrize("record", RECORDS)
def test_a_document_that_quotes_a_record_is_no_session(tmp_path, record):
    with pytest.raises(TranscriptError):
        read_text(tmp_path / "a.md", f"# Logs\n\nA line looks like this:\n\n```json\n{record}\n```\n\nThat is all.\n")
