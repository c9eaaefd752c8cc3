import pytest

from recovery.transcripts import read_all
from recovery.transcripts.ending import judge_ending
from tests.transcripts.text_files import calls, read_text, said, sample

SAMPLE = sample("aider.md")
ASK = "\n#### Expire them.  \n"
EDIT = "\ncache.py\n```\n<<<<<<< SEARCH\na\n=======\nb\n>>>>>>> REPLACE\n```\n\n"


def test_sample(tmp_path):
    session = read_text(tmp_path / ".aider.chat.history.md", SAMPLE)
    assert (session.format, session.cwd) == ("aider", str(tmp_path))
    assert [turn.line for turn in session.turns if turn.role == "user"] == [9]
    assert said(session, "agent")[1:] == ["#### Why it is safe\n\n> Each write is one transaction."]
    assert calls(session) == [("edit", "cache.py", "ok"), ("shell", "pytest -q", "failed")]


@pytest.mark.parametrize(
    ("tail", "detail"),
    [
        ("", "ended its turn"),
        (ASK + "\nDone.\n\n> Tokens: 1k sent.  \n>  \n>  \n> ^C again to exit  \n", "ended its turn"),
        (ASK + "\nFirst I\n\n>  \n>  \n> ^C again to exit  \n", "you stopped"),
        (ASK + "\n#### /exit  \n", "no reply"),
        (ASK + "> litellm.RateLimitError: slow down  \n", "API error"),
        (ASK + EDIT, "edit cache.py (no result)"),
    ],
)
def test_endings(tmp_path, tail, detail):
    assert detail in judge_ending(read_text(tmp_path / "a.md", SAMPLE + tail))[1]


def test_failed_and_whole_file_edits(tmp_path):
    failed = ASK + EDIT + "> The LLM did not conform to the edit format.  \n"
    whole = "\nAgain.\n\nage.py\n```\nDAYS = 30\n```\n\n> Applied edit to age.py  \n"
    session = read_text(tmp_path / "a.md", SAMPLE + failed + whole)
    assert calls(session)[2:] == [("edit", "cache.py", "failed"), ("edit", "age.py", "ok")]
    assert said(session, "agent")[-1] == "Again."


def test_a_sitting_is_one_session_and_keeps_its_id(tmp_path):
    path = tmp_path / "a.md"
    first = read_text(path, SAMPLE).id
    runs = [("04 09:40", "Same sitting."), ("05 08:00", "/ls"), ("05 08:01", "/ask Next day?"), ("09 08:00", "/ls")]
    read_text(path, SAMPLE + "".join(f"\n# aider chat started at 2026-03-{t}:00\n\n#### {p}  \n" for t, p in runs))
    old, new = read_all(path)
    assert (said(old, "user")[1:], said(new, "user")) == (["Same sitting."], ["Next day?"])
    assert first == old.id != new.id
