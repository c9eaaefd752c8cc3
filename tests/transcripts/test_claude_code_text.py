import pytest

from recovery.transcripts.ending import judge_ending
from tests.transcripts.text_files import calls, read_text, said, sample

SAMPLE = sample("claude-code-text.txt")


@pytest.mark.parametrize("markers", [">⏺✻", "❯●∴"])
def test_sample(tmp_path, markers):
    session = read_text(tmp_path / "a.txt", SAMPLE.translate(str.maketrans(">⏺✻", markers)))
    assert (session.format, session.cwd) == ("claude-code-text", "/home/ana/tides")
    assert [turn.line for turn in session.turns if turn.role == "user"] == [6]
    assert said(session, "thinking") == ["A file on disk would survive restarts."]
    assert calls(session)[1:3] == [("edit", "cache.py", "ok"), ("shell", "pytest -q", "failed")]
    assert session.todos[1].text == "Expire tables that are older than a month"


@pytest.mark.parametrize(
    ("tail", "detail"),
    [
        ("", "during `pytest -q -x` (no result)"),
        ("⏺ Fixed.\n\n> /cost\n  ⎿  Total cost: $1\n\nana@boat $ which python?\n", "ended its turn"),
        ("⏺ Bash(make)\n  ⎿  Interrupted by user\n", "you stopped the agent during `make`"),
        ("⏺ Building.\n\n⏺ Bash(make)\n  ⎿  No (tell Claude what to do differently)\n", "you refused `make`"),
        ("> Go on.\n  ⎿  API Error: 529\n", "API error"),
    ],
)
def test_endings(tmp_path, tail, detail):
    assert detail in judge_ending(read_text(tmp_path / "a.txt", f"{SAMPLE}\n{tail}"))[1]
