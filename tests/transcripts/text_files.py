from pathlib import Path

from recovery.transcripts import read


def sample(name):
    return (Path(__file__).parents[2] / "samples" / "formats" / name).read_text(encoding="utf-8")


def read_text(path, text):
    """Read `text` as a transcript, checking that every line of prose is on the line that its turn names."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    session = read(path)
    lines = text.split("\n")
    for turn in session.turns:
        for index, piece in enumerate(turn.text.split("\n") if turn.multiline else []):
            assert piece in lines[turn.line - 1 + index]
    return session


def said(session, role):
    return [turn.text for turn in session.turns if turn.role == role]


def calls(session):
    return [(turn.tool.action, turn.tool.target, turn.tool.outcome) for turn in session.turns if turn.tool]
