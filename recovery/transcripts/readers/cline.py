"""Cline and Roo Code: Anthropic messages whose tool calls are either blocks or XML in the text."""

import re
from collections.abc import Iterator

from extractors.turns import Outcome, ToolCall, Via
from recovery.transcripts.blocks import blocks_of, texts_of
from recovery.transcripts.builder import SessionBuilder
from recovery.transcripts.decoding.jsonl import Json, as_object, as_text, first_text
from recovery.transcripts.decoding.numbered_json import line_of
from recovery.transcripts.inferences import id_without_times
from recovery.transcripts.readers.messages import message_lists, opening_messages
from recovery.transcripts.session import Damage, Session, Todo, TodoStatus
from recovery.transcripts.source import Source
from recovery.transcripts.times import iso_time

AGENT = "Cline"  # Roo Code is a fork, and its files do not say which of the two wrote them

_REPLIES = ("attempt_completion", "plan_mode_respond", "act_mode_respond")
_TOOLS = (
    "execute_command|read_file|write_to_file|replace_in_file|apply_diff|insert_content|search_and_replace|search_files"
    "|list_files|list_code_definition_names|codebase_search|browser_action|use_mcp_tool|access_mcp_resource|web_fetch"
    "|ask_followup_question|new_task|switch_mode|update_todo_list"
)
_ELEMENT = re.compile(rf"<(thinking|task_progress|{_TOOLS}|{'|'.join(_REPLIES)})>(.*?)(?:</\1>|\Z)", re.DOTALL)
_PARAMETER = re.compile(r"<(?!args>|file>)(\w+)>(.*?)(?:</\1>|\Z)", re.DOTALL)
_WORDS = re.compile(r"<(task|feedback|answer|user_message|user_input)(?: [^<>]*)?>(.*?)(?:</\1>|\Z)", re.DOTALL)
_ENVIRONMENT = re.compile(r"<environment_details>.*?(?:</environment_details>|\Z)", re.DOTALL)
_CWD = re.compile(r"^# Current (?:Working|Workspace) Directory \((.+)\) Files", re.MULTILINE)
_RESULT = re.compile(r"\[\w+(?: .*?)??\] Result:\s*", re.DOTALL)
_NOTICE = re.compile(r"\[(?:TASK RESUMPTION|ERROR|NOTE)\]|\s*# (?:TODO LIST|task_progress)|<explicit_instructions")
_DENIED = re.compile(r'The user denied this operation|Skipping tool |\{"status":\s*"denied"')
_FAILED = re.compile(r'The tool execution failed|Error\b|Command execution was not successful|\{"status":\s*"error"')
_EXIT_CODE = re.compile(r"exit code:? (-?\d+)", re.IGNORECASE)
_CHECKBOX = re.compile(r"^[ \t]*(?:[-*] )?\[([ xX~-])\] (.+)", re.MULTILINE)
_STATUSES: dict[str, TodoStatus] = {" ": "pending", "-": "in_progress", "~": "in_progress"}


def detect(source: Source) -> bool:
    messages = opening_messages(source)
    if messages and any({"sessionId", "agent", "messages"} <= record.keys() for record in source.head):
        return True  # Cline's command line
    texts = [text for message in messages if message["role"] == "user" for text in texts_of(message.get("content"))]
    # Any prompt can use a <task> tag, but Cline's has a line to itself and opens the conversation.
    opens_with_task = bool(texts) and texts[0].startswith("<task>\n") and isinstance(messages[0].get("content"), list)
    return opens_with_task or any(text.startswith("<environment_details>") for text in texts)


def read(source: Source) -> Iterator[Session]:
    damage: list[Damage] = []
    for wrapper, messages in message_lists(source, damage):
        session = Session("cline", AGENT, as_text(wrapper.get("sessionId")), damage=[*damage])
        if source.path.name == "api_conversation_history.json" and source.path.parent.parent.name == "tasks":
            session.native_id = source.path.parent.name
        task = Task(session, SessionBuilder(session))
        task.builder.feed(messages, task.message)
        session.native_id = session.native_id or id_without_times(session)
        yield session


class Task:
    def __init__(self, session: Session, builder: SessionBuilder) -> None:
        self.session = session
        self.builder = builder

    def message(self, message: Json) -> None:
        self.builder.time = iso_time(message.get("ts"))
        blocks = blocks_of(message.get("content"))
        if message.get("isSummary"):
            self.builder.event("compacted")
            for text in texts_of(blocks):
                self.builder.say("summary", text)
        elif message.get("role") == "assistant":
            # Reasoning that is stored after the reply must not read as a turn that died while thinking.
            for block in sorted(blocks, key=lambda block: block.get("type") not in ("thinking", "reasoning")):
                self.agent_block(block)
        elif message.get("role") == "user":
            self.user_blocks(blocks)

    def agent_block(self, block: Json) -> None:
        self.builder.line = line_of(block.get("text"), line_of(block, self.builder.line))
        match block.get("type"):
            case "text":
                self.agent_text(as_text(block.get("text")))
            case "thinking" | "reasoning":
                self.builder.say("thinking", first_text(block, "thinking", "text"))
            case "tool_use":
                self.call(as_text(block.get("id")), as_text(block.get("name")), as_object(block.get("input")))

    def agent_text(self, text: str) -> None:
        said, interrupted, _ = text.partition("[Response interrupted by ")
        position = 0
        for element in _ELEMENT.finditer(said):
            self.builder.say("agent", said[position : element.start()])
            position = element.end()
            if element[1] == "thinking":
                self.builder.say("thinking", element[2])
            elif element[1] == "task_progress":
                self.checklist(element[2])
            else:
                self.call("", element[1], {name: value.strip() for name, value in _PARAMETER.findall(element[2])})
        self.builder.say("agent", said[position:])
        if interrupted:
            self.builder.event("api_error" if "interrupted by API Error" in text else "interrupted")

    def call(self, call_id: str, name: str, fields: Json) -> None:
        self.checklist(first_text(fields, "task_progress", "todos"))
        if name in _REPLIES:
            self.builder.say("agent", first_text(fields, "result", "response"))
            if name != "act_mode_respond":
                self.builder.event("turn_ended")
        else:
            self.builder.call(call_id, name, fields)

    def checklist(self, text: str) -> None:
        if boxes := _CHECKBOX.findall(text):
            line = self.builder.line
            self.session.todos = [Todo(todo.strip(), _STATUSES.get(mark, "completed"), line) for mark, todo in boxes]

    def user_blocks(self, blocks: list[Json]) -> None:
        """A result's heading and its body can be separate blocks."""
        in_result, call = False, None
        for block in blocks:
            if block.get("type") == "tool_result":
                answered = self.builder.claim(as_text(block.get("tool_use_id")))
                for text in texts_of(block.get("content")) or [""]:
                    self.result(answered, self.own_text(text), bool(block.get("is_error")))
                continue
            text = self.own_text(as_text(block.get("text")))
            if _RESULT.match(text):
                in_result, call = True, self.builder.claim("")
            if _NOTICE.match(text):
                if text.startswith("[TASK RESUMPTION]"):
                    self.builder.claim("")  # the call that was running never returned
                    self.words(text)
            elif in_result:
                self.result(call, text, False)
            elif not self.words(text):
                self.builder.prompt(text)

    def own_text(self, text: str) -> str:
        """Note the line and the working directory, and leave out the client's description of the editor."""
        self.builder.line = line_of(text, self.builder.line)
        self.builder.skip(text)
        if not self.session.cwd and (cwd := _CWD.search(text)):
            self.session.cwd = cwd[1]
        return text[: found.start()] if (found := _ENVIRONMENT.search(text)) else text

    def result(self, call: ToolCall | None, text: str, is_error: bool) -> None:
        body = text[heading.end() :] if (heading := _RESULT.match(text)) else text
        outcome = _outcome(call, body, is_error)
        if call and (call.outcome == "unknown" or (call.outcome == "ok" and body.strip() and not call.output)):
            self.builder.settle(call, outcome, "" if outcome == "rejected" or call.action == "ask" else body)
        # A file or a command's output can hold the same tags, so they count only where the client writes them.
        if call and call.action == "ask":
            self.words(body, "answer", call.target)
        elif outcome == "rejected":
            self.words(body, "rejection")
        elif call is None or body.startswith("The user "):
            self.words(body)

    def words(self, text: str, via: Via = "typed", asked: str = "") -> bool:
        """Keep what the user typed. The files that it mentions follow it, and are not their words."""
        words = _WORDS.search(text)
        if words and asked:
            self.builder.say("user", words[2], via, asked)
        elif words:
            self.builder.prompt(words[2], via)
        return bool(words)


def _outcome(call: ToolCall | None, body: str, is_error: bool) -> Outcome:
    if _DENIED.match(body):
        return "rejected"
    if call and call.action == "shell" and (code := _EXIT_CODE.search(body, 0, 300)):
        return "ok" if code[1] == "0" else "failed"
    return "failed" if is_error or _FAILED.match(body) else "ok"
