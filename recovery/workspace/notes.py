"""Cut a file or commit message into the places where a reason can be written down."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

MAX_NOTE_CHARS = 900
DOC_SUFFIXES = (".md", ".mdx", ".mdc", ".markdown", ".rst", ".adoc", ".txt", ".org", "rules")

_PARAGRAPH = re.compile(r"[^\n]*\S[^\n]*(?:\n[^\n]*\S[^\n]*)*")
# Cut at the end of a line, so that redaction still sees a secret whole and beside its name.
_PIECE = re.compile(rf"(?s:.){{1,{MAX_NOTE_CHARS}}}[^\n]{{0,{MAX_NOTE_CHARS}}}\S*\n?")
_LIST_ENTRY = re.compile(r"\n(?=\s?(?:[-*+|]|\d+[.)])\s)")
_COMMENT = re.compile(
    r"""(?:^[ \t]*(?://|\#|--|;;)[^\n]*\n)+[^\n]{0,120}  # a run of line comments, with the line that it explains
      | ^[ \t{]*/\*(?s:.{0,4000}?)\*/\n?[^\n]{0,120}
      | ^[ \t]*[rf]?\"{3}(?s:.{0,4000}?)\"{3}
      | ^[ \t]*<!--(?s:.{0,4000}?)-->
      | ^[^\n]{0,200}?[ \t](?://|\#)[ ][^\n]{20,}
      | ^[ \t]*(?:(?:async[ ])?def[ ]test|func[ ]Test|(?:it|test|describe|t\.Run)\()[^\n]+""",
    re.MULTILINE | re.VERBOSE,
)


@dataclass(slots=True)
class Note:
    source: str  # a path, or "commit HASH"
    line: int  # 0 for a commit
    text: str
    recent: bool = False  # in a place that the session may have written to

    @property
    def where(self) -> str:
        return f"{self.source}:{self.line}" if self.line else self.source


def is_doc(path: str) -> bool:
    return path.lower().endswith(DOC_SUFFIXES) or path.rpartition("/")[2] in ("README", "NOTES", "TODO")


def file_notes(path: str, text: str, recent: bool = False) -> Iterator[Note]:
    """A doc's paragraphs, or a source file's comments and test names."""
    line, counted = 1, 0
    for match in (_PARAGRAPH if is_doc(path) else _COMMENT).finditer(text):
        line += text.count("\n", counted, match.start())
        counted = match.start()
        for lines_before, piece in _pieces(match[0]):
            yield Note(path, line + lines_before, piece, recent)


def commit_notes(commit: str, message: str, recent: bool = False) -> Iterator[Note]:
    for match in _PARAGRAPH.finditer(message):
        for _, piece in _pieces(match[0]):
            yield Note(f"commit {commit}", 0, piece, recent)


def _pieces(block: str) -> Iterator[tuple[int, str]]:
    """A long block is cut, since any topic finds its words in a long enough text."""
    lines_before = 0
    for entry in _LIST_ENTRY.split(block) if len(block) > MAX_NOTE_CHARS else [block]:
        for piece in _PIECE.finditer(entry):
            yield lines_before + entry.count("\n", 0, piece.start()), piece[0]
        lines_before += entry.count("\n") + 1
