"""Claude Code as the terminal shows it: the text of `/export`, or a copy of the screen."""

import re
from collections.abc import Iterator

from extractors.turns import Outcome, Turn
from recovery.transcripts.builder import SessionBuilder
from recovery.transcripts.injected import is_built_in_command
from recovery.transcripts.readers.claude_screen import COLOUR, FOLDED, MARKER, RESULT, blocks
from recovery.transcripts.readers.text_lines import SUMMARY_PROMPT, Line, add_prose, joined
from recovery.transcripts.session import Session, Todo, TodoStatus
from recovery.transcripts.source import Source

AGENT = "Claude Code"

_BANNER = re.compile(r"[^\w]{0,200}Claude Code v\d")
_OWN_CHROME = re.compile(r"Claude Code v\d|\(ctrl\+[or] to expand\)|^✻ \w+ for \d", re.MULTILINE)
_REPLY = re.compile(r"\n\n● (?![\w@.-]+\.(?:service|socket|timer|target|mount)\b)")  # systemctl has the same bullet
_NOTICE = re.compile(
    r'(?:Agent|Task|Background command|Monitor) ".*"\s+(?:finished|completed|failed|was stopped|stopped)'
    r"|(?:Running )?\d+ (?:[\w-]+ )?agents(?: launched| finished|…)|How is Claude doing this session"
    r"|(?:Updated plan|Entered plan mode|Exited plan mode)$|Ran \d+ stop hooks?",
    re.DOTALL,
)
_FOLDED_TOOLS = {"Read": "Read", "Sear": "Grep", "List": "LS"}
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
_PENDING = re.compile(r"\A(?:(?:Waiting|Running)…\s*)+")
_INTERRUPTED = re.compile(r"^[^\S\n]*+Interrupted(?: by user| ·)", re.MULTILINE)
_REJECTED = ("No (tell Claude", "User rejected", "Error: The user doesn't want", "Tool use rejected")
_API_ERROR = re.compile(
    r"^[^\S\n]*+(?:API Error|Claude (?:AI )?usage limit reached|You've hit your limit).*", re.MULTILINE
)
_NOT_A_PROMPT = re.compile(r"1\. Yes\b|claude(?: +-.*)?\s*$")  # a menu's cursor, and the shell's own prompt
_COMMAND = re.compile(r"/[\w:-]+(?: is running…)?(?:\s+|$)")


def detect(source: Source) -> bool:
    head = COLOUR.sub("", source.text_head)
    starts = {text[:1] for text in head.split("\n") if MARKER.match(text)}
    results = re.search(rf"^ *+{RESULT}", head, re.MULTILINE)
    # Other programs print round bullets too, so one marker alone is not enough.
    if not starts & {">", "❯"}:
        return bool(starts & {"⏺", "●"} and (results or _OWN_CHROME.search(head)))
    if "⏺" in starts or results or _BANNER.match(head):
        return True
    return "●" in starts and bool(_OWN_CHROME.search(head) or ("❯" in starts and _REPLY.search(head)))


def read(source: Source) -> Iterator[Session]:
    session = Session("claude-code-text", AGENT)
    builder = SessionBuilder(session)
    arguments: list[Turn] = []  # of a command that may have expanded to a prompt
    for kind, lines in blocks(source.lines(session.damage), session):
        for turn in arguments if kind in ("agent", "thinking") else []:
            turn.via = "typed"
        arguments, start = [], len(session.turns)
        cut = next((index for index, (_, text) in enumerate(lines) if text.lstrip().startswith(RESULT)), len(lines))
        if kind == "user" and _is_pasted(lines[cut:]):
            cut = len(lines)
        said, result = lines[:cut], lines[cut:]
        builder.line = lines[0][0]
        builder.skip(joined(lines))  # what is not said is a call, a result or a notice
        if kind == "user":
            _add_prompt(builder, said, result)
            if not is_built_in_command(lines[0][1].strip()):
                arguments = [turn for turn in session.turns[start:] if turn.via == "command"]
        elif kind in ("thinking", "plan"):
            add_prose(builder, "plan" if kind == "plan" else "thinking", said)
        elif kind == "compacted":
            builder.event("compacted")
        else:
            _add_step(builder, said, result)
        _add_events(builder, result if said else [])
    yield session


def _is_pasted(result: list[Line]) -> bool:
    """The client indents its own results by two columns; one that the user pasted sits deeper."""
    return bool(result) and result[0][1].index(RESULT) > 2


def _output(result: list[Line]) -> str:
    return _PENDING.sub("", "\n".join(text.strip().removeprefix(RESULT).strip() for _, text in result).strip())


def _add_prompt(builder: SessionBuilder, said: list[Line], result: list[Line]) -> None:
    if not said or _NOT_A_PROMPT.match(said[0][1]):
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
        _add_answers(builder, result)
    elif heading.startswith("User approved Claude's plan"):
        add_prose(builder, "plan", [(number, text.replace(RESULT, " ", 1)) for number, text in result])
    elif _API_ERROR.match(heading):
        builder.event("api_error", heading)
    elif FOLDED.fullmatch(heading):
        summary = builder.call("", _FOLDED_TOOLS.get(heading[:4], "Tools"), {"query": heading.partition("(ctrl+")[0]})
        builder.claim("")
        if "…" not in heading:
            builder.settle(summary, "ok", "")
    elif not _NOTICE.match(heading):
        add_prose(builder, "agent", said)


def _add_answers(builder: SessionBuilder, result: list[Line]) -> None:
    """Each is "· question → answer", wrapped anywhere."""
    entries: list[list[Line]] = []
    for number, text in result:
        bare = text.strip().removeprefix(RESULT).strip()
        if bare.startswith("· "):
            entries.append([(number, bare[2:])])
        elif not bare or RESULT in text:
            entries.append([])
        elif entries and entries[-1]:
            entries[-1].append((number, bare))
    for entry in filter(None, entries):
        question, _, answer = joined(entry).partition("→")
        builder.line = entry[question.count("\n")][0]
        builder.say("user", answer, "answer", " ".join(question.split()), multiline=True)


def _add_call(builder: SessionBuilder, shown: str, arguments: str, result: list[Line]) -> None:
    name = _TOOLS.get(shown, shown)
    fields = {"command": arguments, "description": arguments}
    if name in ("Edit", "MultiEdit", "Write", "Read"):
        path = re.sub(r"(?<!\s)\s*\n\s*", "", arguments)  # wrapping breaks a long path anywhere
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
        notice = text.strip().removeprefix(RESULT)
        if notice != text.strip() and _INTERRUPTED.match(notice):
            builder.line = number
            builder.event("interrupted")
        elif notice != text.strip() and _API_ERROR.match(notice):
            builder.line = number
            builder.event("api_error", notice)
