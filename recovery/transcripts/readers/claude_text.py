"""Claude Code as the terminal shows it: the text of `/export`, or a copy of the screen."""

import re
from collections.abc import Iterable, Iterator

from extractors.turns import Outcome
from recovery.transcripts.builder import SessionBuilder
from recovery.transcripts.readers.text_lines import SUMMARY_PROMPT, Line, add_prose, joined
from recovery.transcripts.session import Session, Todo, TodoStatus
from recovery.transcripts.source import Source

AGENT = "Claude Code"

_RESULT = "⎿"
_MARKER = re.compile(r"(?:(?P<user>[>❯])|(?P<agent>[⏺●])\ufe0f?)\s|(?P<thinking>[✻∴] Thinking…\s*$)")
_CHROME = re.compile(r"[╭│╰─═✻✽✶✳✢·※]|={20}|Total cost:| {1,2}(?:⏵⏵|\? for shortcuts|※)")
_CWD = re.compile(r"│\s+cwd: (\S[^│]*)│|[ ▘▝]{5,}\s+([~/]\S.*|[A-Z]:\\.*)")
_CALL = re.compile(r"(?P<name>[A-Z]\w*(?: Search)?|[\w.-]+(?::| - )[\w.-]+ \(MCP\))\((?P<arguments>.*)", re.DOTALL)
_TODO_CALLS = ("Update Todos", "Read Todos")
_TOOLS = {
    "Update": "Edit",
    "Create": "Write",
    "Search": "Grep",
    "List": "LS",
    "Fetch": "WebFetch",
    "Web Search": "WebSearch",
    "Call": "Task",
}
_TODO = re.compile(r"[\s⎿]*([☐☒◻◼✔])\s+(.+)")
_TODO_MARKS: dict[str, TodoStatus] = {"☐": "pending", "◻": "pending", "◼": "in_progress"}
_ANSWER = re.compile(r"[\s⎿]*· (.+?) → (.+)")
_PENDING = re.compile(r"\A(?:(?:Waiting|Running)…\s*)+")
_INTERRUPTED = re.compile(r"^\s*Interrupted(?: by user| ·)", re.MULTILINE)
_REJECTED = ("No (tell Claude", "User rejected", "Error: The user doesn't want", "Tool use rejected")
_API_ERROR = re.compile(r"^\s*(?:API Error|Claude (?:AI )?usage limit reached|You've hit your limit).*", re.MULTILINE)
_COMMAND = re.compile(r"/[\w:-]+(?: is running…)?(?:\s+|$)")


def detect(source: Source) -> bool:
    head = source.text_head
    starts = {text[:1] for text in head.split("\n") if _MARKER.match(text)}
    results = re.search(rf"^ +{_RESULT}", head, re.MULTILINE)
    # Other programs print round bullets too, so one marker alone is not enough.
    if not starts & {">", "❯"}:
        return bool(results and starts & {"⏺", "●"})
    return "⏺" in starts or bool(results) or ("●" in starts and bool(re.search(r"Claude Code v\d", head)))


def read(source: Source) -> Iterator[Session]:
    session = Session("claude-code-text", AGENT)
    builder = SessionBuilder(session)
    for kind, lines in _blocks(source.lines(session.damage), session):
        cut = next((index for index, (_, text) in enumerate(lines) if text.lstrip().startswith(_RESULT)), len(lines))
        if kind == "user" and _is_pasted(lines[cut:]):
            cut = len(lines)
        said, result = lines[:cut], lines[cut:]
        builder.line = lines[0][0]
        if kind == "user":
            _add_prompt(builder, said, result)
        elif kind == "thinking":
            add_prose(builder, "thinking", said)
        else:
            _add_step(builder, said, result)
        _add_events(builder, result if said else [])
    yield session


def _blocks(lines: Iterable[Line], session: Session) -> Iterator[tuple[str, list[Line]]]:
    """Each marked line, without its marker, and the lines that hang under it."""
    kind, previous = "", ""
    block: list[Line] = []
    for number, text in lines:
        marker = _MARKER.match(text)
        # An unindented line after a blank one is the shell's, or another program's.
        if marker or _CHROME.match(text) or (text[:1].strip() and not previous.strip()):
            if block:
                yield kind, block
            block = []
            if marker and not (marker["user"] and previous.startswith("──")):  # a draft, in the input box
                kind, block = marker.lastgroup or "", [(number, text[marker.end() :])]
        elif block:
            block.append((number, text))
        if not block and not session.cwd and (cwd := _CWD.match(text)):
            session.cwd = (cwd[1] or cwd[2]).strip()
        previous = text
    if block:
        yield kind, block


def _is_pasted(result: list[Line]) -> bool:
    """The client indents its own results by two columns; one that the user pasted sits deeper."""
    return bool(result) and result[0][1].index(_RESULT) > 2


def _output(result: list[Line]) -> str:
    return _PENDING.sub("", "\n".join(text.strip().removeprefix(_RESULT).strip() for _, text in result).strip())


def _add_prompt(builder: SessionBuilder, said: list[Line], result: list[Line]) -> None:
    if not said:
        return
    number, text = said[0]
    if text.startswith(SUMMARY_PROMPT):
        add_prose(builder, "summary", said)
    elif not (command := _COMMAND.match(text)):
        add_prose(builder, "user", said)
    elif "is running…" in command[0]:
        words = text[command.end() :] or text.split()[0]
        add_prose(builder, "user", [(number, words), *said[1:]])
    else:
        add_prose(builder, "user", [(number, text[command.end() :]), *said[1:]], "command")
        if _output(result).startswith("Compacted"):
            builder.event("compacted")


def _add_step(builder: SessionBuilder, said: list[Line], result: list[Line]) -> None:
    heading = joined(said).strip()
    call = _CALL.match(heading)
    if heading in _TODO_CALLS:
        _add_call(builder, "TodoWrite", "", result)
        builder.session.todos = _todos(result) or builder.session.todos
    elif call and (result or heading.endswith((")", "…"))):
        _add_call(builder, call["name"], call["arguments"].removesuffix("…").removesuffix(")"), result)
    elif heading.startswith("Compact summary"):
        builder.event("compacted")
    elif heading.startswith("User answered Claude's questions"):
        for builder.line, text in result:
            if answer := _ANSWER.match(text):
                builder.say("user", answer[2], "answer", answer[1])
    elif heading.startswith("User approved Claude's plan"):
        add_prose(builder, "plan", [(number, text.replace(_RESULT, " ", 1)) for number, text in result])
    elif _API_ERROR.match(heading):
        builder.event("api_error", heading)
    else:
        add_prose(builder, "agent", said)


def _add_call(builder: SessionBuilder, shown: str, arguments: str, result: list[Line]) -> None:
    name = _TOOLS.get(shown, shown)
    fields = {"command": arguments, "description": arguments}
    if name in ("Edit", "MultiEdit", "Write", "Read"):
        path = re.sub(r"\s*\n\s*", "", arguments)  # wrapping breaks a long path anywhere
        fields = {"path": re.sub(r"^file_path: ([^,]+).*", r"\1", path).strip('"')}
    call = builder.call("", name, fields)
    builder.claim("")
    output = _output(result)
    if output and not _INTERRUPTED.search(output):
        outcome: Outcome = "failed" if output.startswith("Error") else "ok"
        builder.line = result[0][0]
        builder.settle(call, *(("rejected", "") if output.startswith(_REJECTED) else (outcome, output)))


def _todos(result: list[Line]) -> list[Todo]:
    todos: list[Todo] = []
    for number, text in result:
        if match := _TODO.match(text):
            todos.append(Todo(match[2].strip(), _TODO_MARKS.get(match[1], "completed"), number))
        elif not text.strip():
            break
        elif todos:
            todos[-1].text += f" {text.strip()}"
    return todos


def _add_events(builder: SessionBuilder, result: list[Line]) -> None:
    for number, text in result:
        notice = text.strip().removeprefix(_RESULT)
        if notice != text.strip() and _INTERRUPTED.match(notice):
            builder.line = number
            builder.event("interrupted")
        elif notice != text.strip() and _API_ERROR.match(notice):
            builder.line = number
            builder.event("api_error", notice)
