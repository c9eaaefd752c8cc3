"""VS Code's chat sessions: one JSON document, or a log of changes to one."""

import re
from collections.abc import Iterator
from pathlib import Path

from extractors.turns import Outcome
from recovery.transcripts.builder import SessionBuilder
from recovery.transcripts.decoding.jsonl import Json, Record, as_object, as_objects, as_text, first_text
from recovery.transcripts.decoding.numbered_json import at_line, line_of
from recovery.transcripts.discovery.heads import editor_folder
from recovery.transcripts.inferences import mark_cut_off
from recovery.transcripts.readers.vscode_log import LINE, REMOVED, is_mutation, replay
from recovery.transcripts.session import Session
from recovery.transcripts.source import Source
from recovery.transcripts.times import iso_time
from recovery.transcripts.tools import describe

AGENT = "VS Code chat"

_COMPLETE, _CANCELLED = 1, 2  # values of `modelState`
_DENIED, _SKIPPED = 0, 5  # types of `isConfirmed`
_EDITS = ("textEditGroup", "notebookEditGroup", "workspaceEdit", "externalEdit")
_NOTICES = ("progressMessage", "progressTask", "progressTaskSerialized", "warning", "info", "confirmation", "treeData")
_UNSEEN = ("undoStop", "codeblockUri")
_EDIT_FENCE = re.compile(r"(?:\s*+`{3,}+\w*+)++\s*")
_DRIVE = re.compile(r"^/(?=[A-Za-z]:)")


def detect(source: Source) -> bool:
    return any(is_mutation(record) or _is_chat(record) for record in source.head)


def read(source: Source) -> Iterator[Session]:
    session = Session("vscode-chat", AGENT, cwd=_workspace_folder(source.path))
    reader = _Chat(session)
    is_log = any(map(is_mutation, source.head))
    chat = replay(source, reader.builder) if is_log else as_object(source.document(session.damage))
    session.native_id, session.title = as_text(chat.get("sessionId")), as_text(chat.get("customTitle"))
    reader.builder.time = iso_time(chat.get("creationDate"))
    requests = as_objects(chat.get("requests"))
    reader.builder.feed((Record(_line(request, 1), 0, request) for request in requests), reader.request)
    yield session


def _is_chat(record: Json) -> bool:
    return isinstance(record.get("requests"), list) and (
        "responderUsername" in record
        or any("requestId" in r and "message" in r for r in as_objects(record["requests"]))
    )


class _Chat:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.builder = SessionBuilder(session)
        self.prose = ""  # fragments of the reply that are not yet a turn

    def request(self, request: Json) -> None:
        start = len(self.session.turns)
        self.builder.time = iso_time(request.get("timestamp")) or self.builder.time
        message = request.get("message")
        self.move_to(as_object(message) or request)
        self.builder.prompt(as_text(as_object(message).get("text") or message))
        state = as_object(request.get("modelState")).get("value")
        ended = state == _COMPLETE or isinstance(request.get("result"), dict)
        items = _items(request.get("response"))
        for item in items:
            self.item(item, may_be_running=item is items[-1] and not ended)
        self.flush()
        if request.get("isCanceled") or state == _CANCELLED:
            self.builder.event("interrupted")
        elif error := as_object(as_object(request.get("result")).get("errorDetails")):
            self.builder.event("api_error", as_text(error.get("message")))
        elif ended:
            self.builder.event("turn_ended")
        else:
            mark_cut_off(self.builder)
        for turn in self.session.turns[start:]:
            turn.abandoned = bool(request.get(REMOVED))

    def item(self, item: Json, may_be_running: bool) -> None:
        match item.get("kind"):
            case None | "markdownContent" | "markdownVuln":
                markdown = as_object(item.get("content")) or item
                self.session.cwd = self.session.cwd or _path(markdown.get("baseUri")).rstrip("/\\")
                self.fragment(item, as_text(markdown.get("value")))
            case "inlineReference":
                target = as_object(item.get("inlineReference"))
                path = _path(target.get("uri", target)).replace("\\", "/").rstrip("/")
                self.fragment(item, first_text(item, "name") or first_text(target, "name") or path.rpartition("/")[2])
            case "thinking":
                for text in value if isinstance(value := item.get("value"), list) else [value]:
                    if as_text(text).strip():  # an empty one only marks the end of the thinking
                        self.begin(item)
                        self.builder.say("thinking", as_text(text))
            case "toolInvocationSerialized":
                self.begin(item)
                self.call(item, may_be_running)
            case "questionCarousel":
                self.begin(item)
                self.questions(item)
            case kind if kind in _EDITS:
                self.begin(item)
                self.edits(item)
            case kind if kind in _NOTICES and self.prose:
                self.prose = f"{self.prose.rstrip()}\n\n"

    def fragment(self, item: Json, text: str) -> None:
        """Links and notices cut a reply into fragments. It is one turn, on the line of the first."""
        if not self.prose.strip():
            self.builder.line = line_of(text, _line(item, self.builder.line))
        self.prose += text

    def begin(self, item: Json) -> None:
        self.flush()
        self.move_to(item)

    def edits(self, item: Json) -> None:
        changes = as_objects(item.get("edits")) if item["kind"] == "workspaceEdit" else [item]
        for change in changes:
            uri = change.get("uri") or change.get("newResource") or change.get("oldResource")
            edit = self.builder.call("", "edit", {"path": _path(uri)})
            if item.get("done", True):
                self.builder.settle(edit, "ok", "")

    def questions(self, item: Json) -> None:
        for question in as_objects(item.get("questions")):
            asked = first_text(question, "message", "title")
            call = self.builder.call("", "question", {"question": asked})
            if item.get("isUsed"):
                self.builder.settle(call, "ok", "")
            answer = as_object(item.get("data")).get(as_text(question.get("id")))
            picked = as_object(answer)
            values = [
                answer,
                picked.get("selectedValue"),
                *picked.get("selectedValues", []),
                picked.get("freeformValue"),
            ]
            labels = {option.get("value"): option.get("label") for option in as_objects(question.get("options"))}
            for value in filter(None, map(as_text, values)):
                self.builder.say("user", as_text(labels.get(value)) or value, "answer", asked)

    def flush(self) -> None:
        self.builder.say("agent", at_line(self.prose, self.builder.line))
        self.prose = ""

    def move_to(self, item: Json) -> None:
        self.builder.line = _line(item, self.builder.line)

    def call(self, item: Json, may_be_running: bool) -> None:
        name = as_text(item.get("toolId")).removeprefix("copilot_")
        details, data = as_object(item.get("resultDetails")), as_object(item.get("toolSpecificData"))
        outcome = _outcome(item, may_be_running)
        if outcome == "ok" and describe(name, {}).action == "edit":
            return  # the edit itself follows, with its file
        message = item.get("invocationMessage")
        command = as_object(data.get("commandLine"))
        fields = {
            "command": first_text(command, "userEdited", "toolEdited", "original") or data.get("command"),
            "path": _path(next(iter(as_object(as_object(message).get("uris")).values()), None)),
            "description": as_object(message).get("value", message),
        }
        if todos := as_objects(data.get("todoList")):
            fields["todos"] = [
                {"content": todo.get("title"), "status": as_text(todo.get("status")).replace("-", "_")}
                for todo in todos
            ]
        call = self.builder.call("", name, fields)
        if outcome != "unknown":
            outputs = [as_object(data.get("terminalCommandOutput")), *as_objects(details.get("output"))]
            self.builder.settle(call, outcome, "\n".join(first_text(output, "text", "value") for output in outputs))


def _items(response: object) -> list[Json]:
    """A response's parts, without the empty fence around each edit. The oldest files have strings for parts."""
    parts = response if isinstance(response, list) else [response]
    items = as_objects([{"value": part} if isinstance(part, str) else part for part in parts])
    items = [item for item in items if item.get("kind") not in _UNSEEN]
    edits = {index for index, item in enumerate(items) if item.get("kind") in _EDITS}
    return [
        item
        for index, item in enumerate(items)
        if not (edits & {index - 1, index + 1} and _EDIT_FENCE.fullmatch(as_text(item.get("value"))))
    ]


def _line(item: Json, default: int) -> int:
    return int(item.get(LINE) or line_of(item, default))


def _outcome(item: Json, may_be_running: bool) -> Outcome:
    confirmed = item.get("isConfirmed")
    if confirmed is False or as_object(confirmed).get("type") in (_DENIED, _SKIPPED):
        return "rejected"
    details = item.get("resultDetails")
    code = as_object(as_object(item.get("toolSpecificData")).get("terminalCommandState")).get("exitCode")
    if code or as_object(details).get("isError"):
        return "failed"
    # A call that is still running can be saved as complete.
    running = may_be_running and code is None and not details
    return "ok" if item.get("isComplete") and not running else "unknown"


def _path(uri: object) -> str:
    return _DRIVE.sub("", first_text(as_object(uri), "fsPath", "path"))


def _workspace_folder(transcript: Path) -> str:
    return editor_folder(transcript.parent.parent) if transcript.parent.name == "chatSessions" else ""
