"""aider's chat history: one Markdown file that every run in a repository appends to."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Literal

from recovery.core.ids import digest
from recovery.transcripts.builder import SessionBuilder
from recovery.transcripts.readers.aider_edits import add_reply
from recovery.transcripts.readers.text_lines import Line, add_prose, joined
from recovery.transcripts.session import Damage, Session
from recovery.transcripts.source import Source

AGENT = "aider"

# Only starts are dated, so this has to cover a run's own length as well as the break after it.
SITTING = timedelta(hours=3)

_Voice = Literal["user", "aider", "model"]

_START = re.compile(r"# aider chat started at (\d{4}-\d\d-\d\d \d\d:\d\d:\d\d)\s*$")
_CHAT_COMMAND = re.compile(r"/(?:ask|code|architect|context)\s+(?=\S)")
_COMMAND = re.compile(r"/[\w-]+(?:\s|$)|!")
_SHELL_COMMAND = re.compile(r"(?:!|/(?:run|test) |/(?=git |undo|commit|lint|test))(.+)")
_COMMAND_FAILED = re.compile(r"^(?:Traceback \(|FAILED\b|fatal:|\w*Error:|error:)|\b[1-9]\d* failed\b", re.MULTILINE)
_API_ERROR = re.compile(r"^(?:litellm\.\w+|Unexpected error:|Model .+ has hit a token limit).*", re.MULTILINE)
_RAN = re.compile(r"^Running (.+)", re.MULTILINE)


@dataclass
class _Run:
    started: str = ""
    passages: list[tuple[_Voice, list[Line]]] = field(default_factory=list)

    def first_prompt(self) -> str:
        typed = (lines[0][1] for voice, lines in self.passages if voice == "user")
        return next((text for text in typed if _is_prompt(text)), "")

    def time(self) -> datetime | None:
        try:
            return datetime.fromisoformat(self.started).astimezone()
        except (ValueError, OverflowError, OSError):
            return None


def detect(source: Source) -> bool:
    opening = source.text_head.lstrip()
    if opening.startswith("# aider chat started at "):
        return True
    # A long history is often cut from the top.
    return not opening.startswith(("<", "{", "[")) and all(
        re.search(mark, opening, re.MULTILINE) for mark in (r"^#### .+  \r?$", r"^> (?:Aider v\d|Applied edit to )")
    )


def read(source: Source) -> Iterator[Session]:
    folder = source.path.parent
    cwd = str(folder) if source.path.name == ".aider.chat.history.md" or (folder / ".git").exists() else ""
    damage: list[Damage] = []
    chat, last_start = _Chat(cwd), None
    # Editors and commit hooks strip the two spaces that end aider's own lines.
    line_end = "  " if re.search(r"^(?:>|####) .*  \r?$", source.text_head, re.MULTILINE) else ""
    for run in _runs(source.lines(damage), line_end):
        if prompt := run.first_prompt():
            start = run.time()
            if start and last_start and abs(start - last_start) > SITTING:
                yield chat.session
                chat = _Chat(cwd)
            last_start = start or last_start
            chat.session.native_id = chat.session.native_id or digest(run.started, prompt)
        chat.add(run)
        chat.session.damage += damage
        damage.clear()
    yield chat.session


def _is_prompt(text: str) -> bool:
    return bool(_CHAT_COMMAND.match(text)) or not (_COMMAND.match(text) or text.strip() == "<blank>")


def _runs(lines: Iterable[Line], line_end: str) -> Iterator[_Run]:
    run = _Run()
    previous: _Voice = "model"
    unfinished = False  # a message of aider's has "> " on its first line and two spaces on its last
    for number, text in lines:
        if start := _START.match(text):
            yield run
            run, previous, unfinished = _Run(start[1]), "model", False
            continue
        voice: _Voice = "model"
        if f"{text} ".startswith("#### ") and text.endswith(line_end):
            voice, unfinished = "user", False
            text = text if previous == "user" else text[5:]  # later lines keep their marks, to stay verbatim
        elif unfinished or (text.startswith(">") and (text.endswith(line_end) or previous != "model")):
            voice, unfinished = "aider", not text.endswith(line_end)
            text = text.removeprefix(">").removeprefix(" ").rstrip()
        if voice != previous or not run.passages:
            run.passages.append((voice, []))
        run.passages[-1][1].append((number, text))
        previous = voice
    yield run


def _without_gaps(passages: list[tuple[_Voice, list[Line]]]) -> list[tuple[_Voice, list[Line]]]:
    """Drops blank passages, and joins the messages of aider's that they parted."""
    merged: list[tuple[_Voice, list[Line]]] = []
    for voice, lines in passages:
        if voice == "aider" and merged and merged[-1][0] == "aider":
            merged[-1][1].extend(lines)
        elif joined(lines).strip():
            merged.append((voice, lines))
    return merged


class _Chat:
    def __init__(self, cwd: str) -> None:
        self.session = Session("aider", AGENT, cwd=cwd)
        self.builder = SessionBuilder(self.session)
        self.counts_tokens = False  # newer versions end every whole reply with a token count

    def add(self, run: _Run) -> None:
        self.builder.time = time.isoformat() if (time := run.time()) else ""
        passages = _without_gaps(run.passages)
        for index, (voice, lines) in enumerate(passages):
            output = next((after for who, after in passages[index + 1 : index + 2] if who == "aider"), [])
            if voice == "user":
                self.typed(lines, output)
            elif voice == "model":
                self.reply(lines, output)

    def typed(self, lines: list[Line], output: list[Line]) -> None:
        number, text = lines[0]
        if _is_prompt(text):
            words = text[command.end() :] if (command := _CHAT_COMMAND.match(text)) else text
            add_prose(self.builder, "user", [(number, words), *lines[1:]])
            self.stopped(output, cancellable=True)
        elif command := _SHELL_COMMAND.match(text):
            self.builder.line = number
            self.shell(command[1].strip(), joined(output))
            self.builder.event("turn_ended")  # the user ran it, so no reply is due

    def reply(self, lines: list[Line], output: list[Line]) -> None:
        settled = add_reply(self.builder, lines, output)
        for index, (number, text) in enumerate(output):
            if ran := _RAN.match(text):
                self.builder.line = number
                self.shell(ran[1], _RAN.split(joined(output[index + 1 :]), maxsplit=1)[0])
        if not self.stopped(output, cancellable=self.counts_tokens or not settled) and settled:
            self.builder.event("turn_ended")
        self.counts_tokens |= any(text.startswith("Tokens: ") for _, text in output)

    def shell(self, command: str, output: str) -> None:
        call = self.builder.call("", "shell", {"command": command})
        self.builder.claim("")
        # aider records no exit status.
        self.builder.settle(call, "failed" if _COMMAND_FAILED.search(output) else "ok", output)

    def stopped(self, output: list[Line], cancellable: bool) -> bool:
        """Notes what cut the turn short. A ^C after a turn is over is only the user leaving."""
        text = joined(output).strip()
        if error := _API_ERROR.search(text):
            self.builder.line = output[0][0]
            self.builder.event("api_error", error[0])
        elif cancellable and text.startswith("^C"):
            self.builder.line = output[0][0]
            self.builder.event("interrupted")
        else:
            return False
        return True
