"""Claude Code's JSON Lines sessions."""

import re
import shlex
from collections.abc import Iterator

import orjson

from extractors.turns import ToolCall, Turn, Via
from recovery.core.errors import TranscriptError
from recovery.transcripts.blocks import INTERRUPTED, add_agent_block, add_result_block, blocks_of, texts_of
from recovery.transcripts.branches import Branches
from recovery.transcripts.builder import SessionBuilder
from recovery.transcripts.decoding.jsonl import Json, as_object, as_text, first_text
from recovery.transcripts.injected import is_built_in_command, is_own_request, split_prompt
from recovery.transcripts.readers.claude_folder import attach_subagent, outlived
from recovery.transcripts.readers.claude_queue import PromptQueue
from recovery.transcripts.session import Damage, Session, Todo
from recovery.transcripts.source import Source
from recovery.transcripts.tools import DROPPED, todo_status

AGENT = "Claude Code"

_TITLE_KEYS = {"custom-title": "customTitle", "ai-title": "aiTitle", "summary": "summary"}  # best first
_BOOKKEEPING = {
    *("progress", "file-history-snapshot", "last-prompt", "mode", "permission-mode", "pr-link", "tag"),
    *("agent-name", "agent-color", "agent-setting", "bridge-session", "worktree-state", "result"),
    *("api-request", "api-request-blob", "api-request-route", "api-request-shape", "atis-latch"),
    *("cost-state", "tools-used"),
}
_PLAN_PROMPT = "Implement the following plan:"
_SUMMARY_PROMPT = "This session is being continued from a previous conversation"
_TASK_NUMBER = re.compile(r"Task #(\w+) created")
_NOT_A_REPORT = ("agentId: ", "<usage>", "Async agent launched", "Spawned successfully")
_PEOPLE = ("human", "channel")  # a channel relays a chat app
_AGENTS = ("peer", "coordinator", "teammate")


def _sender(record: Json) -> str:
    """Who a prompt is from, by the marks that later versions write."""
    if kind := as_text(as_object(record.get("origin")).get("kind")):
        return kind
    automatic = record.get("promptSource") == "system" or record.get("commandMode") == "task-notification"
    return "system" if automatic else "human"


def detect(source: Source) -> bool:
    return any(
        "sessionId" in record and ("parentUuid" in record or record.get("type") == "queue-operation")
        for record in source.head
    )


def read(source: Source) -> Iterator[Session]:
    session = Log().read(source)
    folder = source.path.with_name(source.path.stem)
    for path in sorted(folder.glob("subagents/**/agent-*.jsonl")):
        try:
            attach_subagent(session, Log().read(Source(path)), path)
        except (OSError, TranscriptError):
            session.damage.append(Damage(0, f"{path.name} is empty or unreadable"))
    session.missing = outlived(session, source.path, folder)
    yield session


class Log:
    def __init__(self) -> None:
        self.session = Session("claude-code", AGENT)
        self.builder = SessionBuilder(self.session)
        self.queue = PromptQueue(self.builder)
        self.branches = Branches()
        self.seen: set[int] = set()
        self.titles: dict[str, str] = {}
        self.new_tasks: dict[str, Todo] = {}  # by call id, until the result numbers them
        self.tasks: dict[str, Todo] = {}
        self.built_in = False  # the last prompt was a command that never reaches the agent

    def read(self, source: Source) -> Session:
        messages = [record for record in source.head if "message" in record]
        self.builder.delegated = bool(messages) and all(record.get("isSidechain") for record in messages)
        self.builder.feed(source.records(self.session.damage), self.record)
        return self.finish()

    def finish(self) -> Session:
        session = self.session
        self.branches.mark_abandoned()
        self.queue.drop_repeats()
        session.title = next((self.titles[kind] for kind in _TITLE_KEYS if self.titles.get(kind)), "")
        if resumable := session.parent_id if self.builder.delegated else session.native_id:
            session.resume_command = shlex.join(["claude", "--resume", resumable])
        return session

    def record(self, record: Json) -> None:
        if record.get("isSidechain") and not self.builder.delegated:
            self.builder.skip_record()
            return
        kind, uuid = as_text(record.get("type")), as_text(record.get("uuid"))
        content = as_object(record.get("message")).get("content")
        if uuid:
            # Content is part of the key, because a uuid is sometimes reused for a new record.
            key = hash((uuid, orjson.dumps(content)))
            if key in self.seen:
                self.branches.repeat(uuid)
                return
            self.seen.add(key)
        self.builder.time = str(as_text(record.get("timestamp")))
        self.builder.inherited = "forkedFrom" in record
        if kind in ("user", "assistant"):
            self.envelope(record)
        start = len(self.session.turns)
        match kind:
            case "user":
                self.user(record, record["message"]["content"])
            case "assistant":
                self.assistant(record, record["message"]["content"])
            case "system":
                self.system(record)
            case "attachment":
                self.attachment(as_object(record.get("attachment")))
            case "queue-operation":
                self.queue.apply(as_text(record.get("operation")), next(iter(texts_of(record.get("content"))), ""))
            case _ if kind in _TITLE_KEYS:
                self.titles[kind] = as_text(record.get(_TITLE_KEYS[kind]))
            case _ if kind not in _BOOKKEEPING:
                self.builder.unknown(kind)
        if uuid:
            self.branches.add(uuid, as_text(record.get("parentUuid")), self.session.turns[start:])

    def envelope(self, record: Json) -> None:
        session = self.session
        session.cwd = session.cwd or as_text(record.get("cwd"))  # later ones follow the shell's `cd`
        session.branch = as_text(record.get("gitBranch")) or session.branch
        native_id = as_text(record.get("sessionId"))
        if self.builder.delegated:
            session.native_id, session.parent_id = as_text(record.get("agentId")), native_id
        elif native_id and native_id != session.native_id:
            # A fork opens with rows copied from its parent, under the parent's id.
            for turn in session.turns if session.native_id else []:
                turn.inherited = True
            session.native_id, session.parent_id = native_id, session.native_id
        if self.builder.inherited:
            session.parent_id = as_text(as_object(record["forkedFrom"]).get("sessionId"))

    def user(self, record: Json, content: object) -> None:
        for block in blocks_of(content):
            text = as_text(block.get("text"))
            if block.get("type") == "tool_result":
                if (call := add_result_block(self.builder, block)) and call.outcome == "ok":
                    self.result(call, block, as_object(record.get("toolUseResult")))
            elif record.get("isCompactSummary") or text.startswith(_SUMMARY_PROMPT):
                self.builder.say("summary", text)
            elif text.startswith(INTERRUPTED):
                self.builder.event("interrupted")
            elif is_own_request(text):
                self.builder.recording = True
            elif text.startswith(_PLAN_PROMPT):
                self.builder.recording = False
                self.builder.say("plan", first_text(record, "planContent") or text.removeprefix(_PLAN_PROMPT))
            elif not record.get("isMeta"):
                self.prompt(record, text, "queued" if record.get("promptSource") == "queued" else "typed")

    def prompt(self, record: Json, text: str, via: Via) -> None:
        if (sender := _sender(record)) not in _PEOPLE and not self.builder.delegated:
            self.delivery(sender, text)
            return
        for turn in self.builder.prompt(text, via):
            if turn.role == "user":
                self.built_in = is_built_in_command(text)
                self.queue.delivered(turn)

    def delivery(self, sender: str, text: str) -> None:
        """A prompt that is marked as no person's. Another agent's words are a report, and the client's are dropped."""
        self.builder.recording = False
        self.builder.skip(text)
        for piece in split_prompt(text):
            if piece.role != "user":
                self.builder.say(piece.role, piece.text)
                continue
            self.queue.delivered(Turn(self.builder.line, "report", piece.text))  # the queue's copy has no mark
            if sender in _AGENTS:
                self.builder.say("report", piece.text)

    def result(self, call: ToolCall, block: Json, details: Json) -> None:
        if call.action == "ask" and not call.name.startswith("mcp_") and "afkTimeoutMs" not in details:
            for question, answer in as_object(details.get("answers")).items():
                self.builder.say("user", as_text(answer), "answer", question)
                notes = as_object(as_object(details.get("annotations")).get(question)).get("notes")
                if notes != answer:
                    self.builder.say("user", as_text(notes), "answer", question)
        elif call.action == "plan":
            self.builder.say("plan", as_text(details.get("plan")))
        elif call.action == "delegate":
            call.output = ""
            for text in texts_of(block.get("content")):
                if not text.startswith(_NOT_A_REPORT):
                    self.builder.say("report", text)
        elif todo := self.new_tasks.pop(as_text(block.get("tool_use_id")), None):
            number = _TASK_NUMBER.search("".join(texts_of(block.get("content"))))
            if number:
                self.tasks[number[1]] = todo
                self.session.todos = list(self.tasks.values())

    def assistant(self, record: Json, content: object) -> None:
        if record.get("isApiErrorMessage"):
            self.builder.event("api_error", " ".join(texts_of(content)) or as_text(record.get("error")))
        elif record["message"].get("model") != "<synthetic>":
            self.queue.agent_replied()
            for turn in self.session.turns[-1:]:
                if turn.via == "command" and not self.built_in:  # it was a prompt after all
                    turn.via = "typed"
            for block in blocks_of(content):
                add_agent_block(self.builder, block)
                if block.get("name") in ("TaskCreate", "TaskUpdate"):
                    self.task(as_text(block.get("id")), as_object(block.get("input")))

    def task(self, call_id: str, fields: Json) -> None:
        subject, number = as_text(fields.get("subject")), str(fields.get("taskId", ""))
        if not number:
            self.new_tasks[call_id] = Todo(subject, "pending", self.builder.line)
        elif todo := self.tasks.get(number):
            todo.text = subject or todo.text
            todo.line = self.builder.line if subject else todo.line
            todo.status = todo_status(fields.get("status", todo.status))
            if fields.get("status") in DROPPED:
                del self.tasks[number]
            self.session.todos = list(self.tasks.values())

    def system(self, record: Json) -> None:
        match record.get("subtype"):
            case "compact_boundary":
                self.builder.event("compacted")
            case "turn_duration" | "stop_hook_summary":
                self.builder.event("turn_ended")
            case "api_error":
                self.builder.event("api_error", "the request was being retried")
            case "away_summary":
                self.builder.say("summary", as_text(record.get("content")).removesuffix("(disable recaps in /config)"))

    def attachment(self, attachment: Json) -> None:
        if attachment.get("type") == "queued_command" and not attachment.get("isMeta"):
            for text in texts_of(attachment.get("prompt")):
                self.prompt(attachment, text, "queued")
