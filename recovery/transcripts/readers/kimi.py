"""The `wire.jsonl` of Kimi Code, and of the Kimi CLI before it."""

import shlex
from collections.abc import Iterator

from recovery.transcripts.answers import answers_in
from recovery.transcripts.blocks import add_output, blocks_of, texts_of
from recovery.transcripts.builder import SessionBuilder
from recovery.transcripts.decoding.jsonl import Json, Record, as_object, as_objects, as_text, first_text
from recovery.transcripts.decoding.numbered_json import cut_from
from recovery.transcripts.discovery.heads import kimi_folder, kimi_state
from recovery.transcripts.inferences import mark_cut_off
from recovery.transcripts.session import Session, Todo
from recovery.transcripts.source import Source
from recovery.transcripts.times import iso_time
from recovery.transcripts.tools import todo_status

AGENT = "Kimi"

_REFUSALS = ("because the user rejected", "is rejected by the user", "User rejected the plan", "Plan rejected by user")
_CLIENT_ORIGINS = (
    *("injection", "skill_activation", "plugin_command", "shell_command", "compaction_summary", "system_trigger"),
    *("task", "background_task", "cron_job", "cron_missed", "hook_result", "retry"),
)
_REASON_STARTS = (" Reason: ", "User feedback: ", "Feedback:\n")
# By the part of a type before its dot, or the whole. A prompt is logged twice, and its copy in the context is read.
_BOOKKEEPING = {
    *("metadata", "forked", "config", "profile", "tools", "permission", "full_compaction", "micro_compaction"),
    *("plan_mode", "swarm_mode", "usage", "goal", "llm", "mcp", "plugin", "runtime", "token_counting"),
    *("step", "tool", "StepBegin", "StepRetry", "StatusUpdate", "CompactionBegin", "Notification", "SubagentEvent"),
    *("ApprovalRequest", "ApprovalResponse", "QuestionRequest", "QuestionResponse", "HookTriggered", "HookResolved"),
    *("turn.prompt", "turn.steer", "turn.ended", "clear", "update_token_count"),
    *("MCPLoadingBegin", "MCPLoadingEnd"),
}


def detect(source: Source) -> bool:
    return any(
        (record.get("type") == "metadata" and "protocol_version" in record)
        or record.get("type") in ("context.append_message", "context.append_loop_event")
        or as_object(record.get("message")).get("type") == "TurnBegin"
        for record in source.head
    )


def read(source: Source) -> Iterator[Session]:
    wire = _Wire()
    session, builder = wire.session, wire.builder
    if folder := kimi_folder(source.path):
        state = kimi_state(folder)
        session.cwd, session.title = first_text(state, "workDir", "cwd"), as_text(state.get("title"))
        if source.path.parent == folder or source.path.parent.name == "main":
            session.native_id, session.resume_command = folder.name, shlex.join(["kimi", "--session", folder.name])
        else:
            builder.delegated, session.parent_id = True, folder.name
    builder.feed(map(_unprefixed, source.records(session.damage)), wire.record)
    yield session


def _unprefixed(record: Record) -> Record:
    """Kimi calls the conversation "context", a name that would exempt it from the measure of what was understood."""
    if kind := as_text(record.data.get("type")):
        record.data["type"] = kind.removeprefix("context.")
    return record


class _Wire:
    def __init__(self) -> None:
        self.session = Session("kimi", AGENT)
        self.builder = SessionBuilder(self.session)
        self.prompts: list[int] = []  # where each of the user's live messages starts in the turns

    def record(self, record: Json) -> None:
        self.builder.time = iso_time(record.get("time") or record.get("timestamp")) or self.builder.time
        if "type" in record:
            self.event(as_object(record.get("event")) or record)
        else:
            self.older(as_text(record["message"].get("type")), as_object(record["message"].get("payload")))

    def event(self, event: Json) -> None:
        builder = self.builder
        match kind := as_text(event.get("type")):
            case "append_message":
                self.message(event["message"])
            case "content.part":
                self.part(event["part"])
            case "tool.call":
                self.call(as_text(event.get("toolCallId")), as_text(event.get("name")), event.get("args"))
            case "tool.result":
                self.result(as_text(event.get("toolCallId")), event["result"])
            case "step.end" if event.get("finishReason") == "end_turn":
                builder.event("turn_ended")
            case "step.end" if event.get("finishReason") == "max_tokens":
                mark_cut_off(builder)
            case "turn.cancel":
                builder.event("interrupted")
            case "turn.ended" if event.get("reason") == "failed":
                builder.event("api_error", as_text(as_object(event.get("error")).get("message")))
            case "apply_compaction":
                builder.skip_record()
                builder.event("compacted")
                builder.say("summary", as_text(event.get("summary")))
            case "undo":
                self.undo(int(event["count"]))
            case _ if kind in _BOOKKEEPING or kind.partition(".")[0] in _BOOKKEEPING:
                builder.skip_record()
            case _:
                builder.unknown(kind)

    def older(self, kind: str, payload: Json) -> None:
        match kind:
            case "TurnBegin" | "SteerInput":
                for text in texts_of(payload.get("user_input")):
                    self.builder.skip(text)
                    if not text.startswith(("<system>", "<notification")):
                        self.builder.prompt(text, "typed" if kind == "TurnBegin" else "queued")
            case "ContentPart":
                self.part(payload)
            case "ToolCall":
                function = payload["function"]
                self.call(as_text(payload.get("id")), as_text(function.get("name")), function.get("arguments"))
            case "ToolResult":
                self.result(as_text(payload.get("tool_call_id")), payload["return_value"])
            case "PlanDisplay":
                self.builder.say("plan", as_text(payload.get("content")))
            case "StepInterrupted":
                self.builder.event("interrupted")
            case "CompactionEnd":
                self.builder.event("compacted")
            case _ if kind in _BOOKKEEPING or kind == "TurnEnd":  # which also follows a turn that failed
                self.builder.skip_record()
            case _:
                self.builder.unknown(kind)

    def message(self, message: Json) -> None:
        origin = as_object(message.get("origin"))
        if origin.get("kind") in _CLIENT_ORIGINS:
            self.builder.skip_record()
        if message.get("role") == "assistant":
            for part in blocks_of(message.get("content")):
                self.part(part)
        elif message.get("role") != "user":
            return
        elif origin.get("kind", "user") == "user" or (self.builder.delegated and origin.get("name") == "subagent"):
            self.prompts.append(len(self.session.turns))
            for text in texts_of(message.get("content")):
                self.builder.prompt(text)
        elif origin.get("trigger") == "user-slash":  # the content is the command's template
            self.prompts.append(len(self.session.turns))
            self.builder.prompt(first_text(origin, "skillArgs", "commandArgs", "skillName"))

    def undo(self, count: int) -> None:
        if count > 0 and (undone := self.prompts[-count:]):
            del self.prompts[-count:]
            for turn in self.session.turns[undone[0] :]:
                turn.abandoned = True

    def part(self, part: Json) -> None:
        self.builder.say("thinking", as_text(part.get("think")))
        self.builder.say("agent", as_text(part.get("text")))

    def call(self, call_id: str, name: str, arguments: object) -> None:
        self.builder.call(call_id, name, arguments)
        if name.endswith("TodoList") and "todos" in (fields := as_object(arguments)):
            self.session.todos = [
                Todo(as_text(todo.get("title")), todo_status(todo.get("status")), self.builder.line)
                for todo in as_objects(fields["todos"])
            ]

    def result(self, call_id: str, result: Json) -> None:
        if not (call := self.builder.claim(call_id)):
            return
        output = next(iter(texts_of(result.get("output"))), "") or as_text(result.get("message"))
        failed = bool(result.get("isError") or result.get("is_error"))
        if (failed or call.action == "plan") and any(refusal in output[:200] for refusal in _REFUSALS):
            self.builder.settle(call, "rejected", "")
            reason = next((output.partition(start)[2] for start in _REASON_STARTS if start in output), "")
            self.builder.prompt(cut_from(output, reason.partition(" Do not re-attempt")[0]), "rejection")
            return
        add_output(self.builder, call, output, failed)
        if call.action == "ask" and not failed and not call.name.startswith("mcp_"):
            for question, answer in answers_in(output, []):
                self.builder.say("user", cut_from(output, answer), "answer", question)
