"""The Markdown that Cline, Roo Code and Kilo Code export: their messages' blocks, run together."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from extractors.turns import Role, ToolCall, Turn, Via
from recovery.transcripts.builder import SessionBuilder
from recovery.transcripts.decoding.numbered_json import at_line
from recovery.transcripts.decoding.values import Json
from recovery.transcripts.readers.cline import Task
from recovery.transcripts.readers.labelled_text.splitting import Message, above, split
from recovery.transcripts.readers.text_lines import Line, add_prose, joined, trimmed
from recovery.transcripts.session import Session

_OPENING = re.compile(r"\s*+\*\*User:\*\*\s*\n")
_OWN_TAG = re.compile(r"^<(?:task|user_message|environment_details)>[ \t]*$", re.MULTILINE)
_LABEL = re.compile(r"\*\*(?P<name>User|Assistant|Tool|Reasoning):\*\*\s*$")
_USER_BLOCK = re.compile(
    r"\[\w+(?: for .*)?\] Result:|\[\w+ for '|\[Tool(?: \(Error\))?\]\s*$|\[(?:TASK RESUMPTION|ERROR|NOTE|Image)\]"
    r"|<(?:environment_details|task|user_message|explicit_instructions)\b|# (?:TODO LIST|task_progress)"
    r"|The user (?:provided|has provided|denied)"
)
_AGENT_BLOCK = re.compile(r"\[(?:Tool Use: (?P<tool>[\w.:-]+)|Reasoning|Unexpected content type.*)\]\s*$")
_ARGUMENT = re.compile(
    r"^(Command|Cwd|Requires_approval|Path|AbsolutePath|File_path|Content|Diff|Patch|Input|Old_string|New_string|Regex"
    r"|Query|Url|Question|Options|Follow_up|Result|Response|Needs_more_exploration|Task_progress|Todos|Message): ",
    re.MULTILINE,
)


def claims(head: str) -> bool:
    return bool(_OPENING.match(head) and _OWN_TAG.search(head.partition("**Assistant:**")[0]))


def messages(lines: Sequence[Line]) -> list[Message]:
    first = next((at for at, (_, text) in enumerate(lines) if text.strip()), 0)
    return split(
        lines,
        lambda lines, at: _LABEL.match(lines[at][1].lstrip()) if at == first or above(lines, at) == "---" else None,
        fenced=False,  # results are not fenced, and hold whatever the files held
    )


def add(builder: SessionBuilder, messages: Sequence[Message]) -> None:
    placing = _PlacingBuilder(builder.session)
    task = Task(builder.session, placing)
    for name, _, whole in messages:
        lines = trimmed(whole)
        if name == "assistant":
            for part in _parts(lines, _AGENT_BLOCK):
                placing.enter(part)
                task.agent_block(_agent_block(part))
                builder.skip(joined(part))  # what is not said is a call's arguments
        elif name == "reasoning":
            add_prose(builder, "thinking", lines)
        elif lines:
            builder.skip(joined(lines))  # all but the user's words is the client's: results, notices, mentioned files
            placing.enter(lines)
            task.user_blocks(list(_user_blocks(lines)))


def _parts(lines: Sequence[Line], opening: re.Pattern[str]) -> list[Sequence[Line]]:
    starts = [at for at, (_, text) in enumerate(lines) if not at or opening.match(text)]
    return [lines[start:end] for start, end in pairwise([*starts, len(lines)])]


def _agent_block(lines: Sequence[Line]) -> Json:
    heading, body = _AGENT_BLOCK.match(lines[0][1]), joined(lines[1:])
    if not heading:
        return {"type": "text", "text": joined(lines)}
    if not heading["tool"]:
        return {"type": "reasoning" if "[Reasoning]" in heading[0] else "text", "text": body}
    _, *pieces = _ARGUMENT.split(body)
    fields: Json = {}
    key = ""
    for name, value in zip(pieces[::2], pieces[1::2], strict=True):
        if name.lower() in fields:  # a line of the value that only looks like a name
            fields[key] += f"{name}: {value}"
        else:
            key = name.lower()
            fields[key] = value
    fields = {"path" if key == "absolutepath" else key: value.strip() for key, value in fields.items()}
    return {"type": "tool_use", "name": heading["tool"], "input": fields}


def _user_blocks(lines: Sequence[Line]) -> Iterator[Json]:
    result: list[Json] | None = None  # the content of a `[Tool]` block
    for part in _parts(lines, _USER_BLOCK):
        number, opening = part[0][0], part[0][1].rstrip()
        if opening in ("[Tool]", "[Tool (Error)]"):
            result = [{"text": at_line(joined(part[1:]), number + 1)}]
            yield {"type": "tool_result", "content": result, "is_error": "Error" in opening}
        elif opening != "[Image]":
            block = {"type": "text", "text": at_line(joined(part), number)}
            if result is None or opening.startswith(("[TASK", "[ERROR", "[NOTE", "# ")):
                yield block
            else:
                result.append(block)


class _PlacingBuilder(SessionBuilder):
    """Finds each piece that `Task` cuts from a message in that message's lines."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.enter([(0, "")])

    def enter(self, lines: Sequence[Line]) -> None:
        self._text, self._start = joined(lines), 0
        self.line = self._start_line = lines[0][0]

    def say(self, role: Role, text: str, via: Via = "typed", asked: str = "", multiline: bool = False) -> list[Turn]:
        return super().say(role, text if multiline else self._placed(text), via, asked, multiline=True)

    def prompt(self, text: str, via: Via = "typed", multiline: bool = False) -> list[Turn]:
        return super().prompt(self._placed(text), via, multiline=True)

    def call(self, call_id: str, name: str, arguments: object) -> ToolCall:
        self._placed(f"<{name}>")
        return super().call(call_id, name, arguments)

    def _placed(self, text: str) -> str:
        if (start := self._text.find(text, self._start)) >= 0:
            self.line = self._start_line = self._start_line + self._text.count("\n", self._start, start)
            self._start = start
        return at_line(text, self.line)
