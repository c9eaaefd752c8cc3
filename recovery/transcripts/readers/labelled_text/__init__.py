"""Plain text or Markdown in which each message opens with its speaker's name. One module an exporter's layout."""

import re
from collections.abc import Iterator, Sequence
from typing import Protocol

from recovery.transcripts.builder import SessionBuilder
from recovery.transcripts.inferences import id_without_times
from recovery.transcripts.readers.labelled_text import cline, copilot, general, opencode, windsurf
from recovery.transcripts.readers.labelled_text.splitting import Message
from recovery.transcripts.readers.text_lines import Line
from recovery.transcripts.session import Session
from recovery.transcripts.source import Source

AGENT = "Text chat"

_ABOUT_THE_FILE = re.compile(r"# |[*_ -]*+(?:Note|Exported|Created|Updated|Date|Link|Model|Session|Title)\b|_.*_$")


class Layout(Protocol):
    def claims(self, head: str) -> bool:
        """Whether a file that opens with `head` is in this layout."""

    def messages(self, lines: Sequence[Line]) -> list[Message]:
        """What precedes the first label, and then each message."""

    def add(self, builder: SessionBuilder, messages: Sequence[Message]) -> None: ...


_LAYOUTS: tuple[Layout, ...] = (opencode, copilot, cline, windsurf, general)


def detect(source: Source) -> bool:
    return any(layout.claims(source.text_head) for layout in _LAYOUTS)


def read(source: Source) -> Iterator[Session]:
    session = Session("text", AGENT)
    layout = next(layout for layout in _LAYOUTS if layout.claims(source.text_head))
    preamble, *messages = layout.messages(list(source.lines(session.damage)))
    if layout in (opencode, general):  # the others' heading is the same in every file
        session.title = next((text[2:].strip() for _, text in preamble.lines if text.startswith("# ")), "")
    builder = SessionBuilder(session)
    builder.skip(*(text for _, text in preamble.lines if layout is not general or _ABOUT_THE_FILE.match(text)))
    builder.skip(*(message.label + message.lines[0][1] for message in messages))
    layout.add(builder, messages)
    if layout is not general and not all(turn.text for turn in session.turns[:2]):
        session.native_id = id_without_times(session)
    yield session
