"""Tool calls as SpecStory renders them: a summary line, some of the arguments, then the output."""

import re
from collections.abc import Sequence

from extractors.turns import ToolCall
from recovery.transcripts.blocks import add_result_block
from recovery.transcripts.builder import SessionBuilder
from recovery.transcripts.readers.text_lines import Fence, Line, add_prose, joined, trimmed
from recovery.transcripts.session import Todo, TodoStatus
from recovery.transcripts.tools import describe

_NAME = re.compile(r'data-tool-name="([^"]+)"|Tool use: \*\*([^*]+)\*\*|<summary>(Edit|Read) file:')
_MARKUP = re.compile(r"</?(?:tool-use|details|summary)\b[^<>]*>|Tool use: \*\*[^*]+\*\*|^(?:Result|Output):$")
_CODE_SPAN = re.compile(r"`(.+)`")
_PATH = re.compile(
    r"(?:Edit|Read) file: (.+)|^\*\*(?:Add|Update|Delete): `(.+)`\*\*|^ ?`([^`]+)`$"
    r"|^The file (.+?) has been updated|^File created successfully at: (.+?)(?: \(file state.*)?$",
    re.MULTILINE,
)
_FAILURE = re.compile(
    r"<tool_use_error>|Error\b|The user doesn't want to|\[Request interrupted"
    r"|(?:.*\n){0,3}?(?:Exit code:?|Process exited with code) -?[1-9]"
)
_TODO = re.compile(r"- \[(.)\] (?:[🔥🌡🧊]\ufe0f? )?(.+)")
_TODO_MARKS: dict[str, TodoStatus] = {" ": "pending", "⚡": "in_progress"}
_QUESTION = re.compile(r"^\*\*(.+)\*\*$", re.MULTILINE)
_ANSWER = "**Answer:**"
_NOT_A_REPORT = ("agentId: ", "<usage>", "Async agent launched", "Spawned successfully")


def add_tool(builder: SessionBuilder, lines: list[Line], whole: bool) -> None:
    """`whole` is false when the block was cut off before its end."""
    named = _NAME.search(joined(lines[:3]))
    name = named[named.lastindex or 0] if named else "tool"
    action = describe(name, {}).action
    caption, fences = _split(lines)
    text = joined(caption).strip()
    command = ""
    if action == "shell":
        if fences and fences[0][0][1].strip() in ("```bash", "```sh", "```shell"):
            command = joined(fences.pop(0)[1:])
        elif spans := _CODE_SPAN.findall(text):
            command = spans[-1]
    output = fences[-1][1:] if fences else []
    paths = [match[match.lastindex or 0].strip() for match in _PATH.finditer(f"{text}\n{joined(output[:1])}")]
    fields = {"command": command, "description": text, "questions": [{"question": q} for q in _QUESTION.findall(text)]}
    if action in ("edit", "read") and paths:
        fields["path"] = paths[0]
    call_id = str(builder.line)
    call = builder.call(call_id, name, fields)
    if action == "edit":
        call.files = list(dict.fromkeys(paths))
    answered = any(text.startswith(_ANSWER) for _, text in caption)
    # With no output shown, these calls may never have come back.
    silent = action in ("ask", "plan") or (action in ("shell", "delegate") and builder.session.agent == "Claude Code")
    if not whole or (silent and not fences and not answered):
        return
    _settle(builder, call_id, output)
    if call.outcome == "ok":
        _add_contents(builder, call, caption, output)


def _split(lines: list[Line]) -> tuple[list[Line], list[list[Line]]]:
    """The lines outside code fences, and each fence's lines from its opening marker on."""
    caption: list[Line] = []
    fences: list[list[Line]] = []
    fence = Fence()
    # Fences within the output are not escaped, so it runs to the block's last marker.
    last = max((number for number, text in lines if text.startswith("```")), default=0)
    in_output = False
    for number, text in lines:
        inside = bool(fence.marker)
        if in_output and number <= last:
            fences[-1] += [(number, text)] if number < last else []
        elif in_output or not fence.covers(text):
            caption.append((number, _MARKUP.sub("", text).rstrip()))
        elif not inside:
            fences.append([(number, text)])
            in_output = text.lstrip("`") == "text" and not _another_output(lines, number)
        elif fence.marker:
            fences[-1].append((number, text))
    return caption, fences


def _another_output(lines: list[Line], after: int) -> bool:
    """A text file that was written is fenced just as the output after it is."""
    return 'data-tool-type="write"' in lines[0][1] and any(n > after and text == "```text" for n, text in lines)


def _settle(builder: SessionBuilder, call_id: str, output: Sequence[Line]) -> None:
    text, turns = joined(output), builder.session.turns
    builder.line = output[0][0] if output else builder.line
    known = len(turns)
    add_result_block(builder, {"tool_use_id": call_id, "content": text, "is_error": bool(_FAILURE.match(text))})
    for reason in turns[known:]:  # why the user refused the call
        reason.line += text.count("\n", 0, text.rfind(reason.text))
        reason.multiline = True


def _add_contents(builder: SessionBuilder, call: ToolCall, caption: list[Line], output: Sequence[Line]) -> None:
    if call.action == "todo":
        marked = [(number, match) for number, text in caption if (match := _TODO.match(text))]
        if marked:
            builder.session.todos = [Todo(m[2], _TODO_MARKS.get(m[1], "completed"), number) for number, m in marked]
    elif call.action == "ask":
        for index, (number, text) in enumerate(caption):
            if text.startswith(_ANSWER):
                answer = [(number, text.removeprefix(_ANSWER)), *caption[index + 1 :]]
                for turn in add_prose(builder, "user", answer, "answer"):
                    turn.asked = call.target
                break
    elif call.action == "delegate":
        call.output = ""
        end = next((index for index, (_, text) in enumerate(output) if text.startswith(_NOT_A_REPORT)), len(output))
        add_prose(builder, "report", trimmed(output[:end]))
    elif call.action == "plan":
        start = next((index for index, (_, text) in enumerate(output) if text.startswith("## Approved Plan")), None)
        if start is not None:
            add_prose(builder, "plan", output[start + 1 :])
