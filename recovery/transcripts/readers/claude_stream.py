"""The output of `claude -p --output-format stream-json`: Claude Code's messages in another envelope."""

from collections.abc import Iterator

from recovery.transcripts.blocks import texts_of
from recovery.transcripts.builder import EVENT_CHARS
from recovery.transcripts.clipping import clip_line
from recovery.transcripts.decoding.jsonl import Json, as_object, as_text
from recovery.transcripts.readers.claude_code import Log
from recovery.transcripts.session import Damage, Session
from recovery.transcripts.source import Source

AGENT = "Claude Code"

_OWN_TYPES = ("system", "user", "assistant", "result")
_BOOKKEEPING = ("stream_event", "rate_limit_event", "tool_progress", "tool_use_summary", "auth_status")
_CAUSES = {
    "error_max_turns": "the run reached its limit of turns",
    "error_max_budget_usd": "the run reached its budget",
}


def detect(source: Source) -> bool:
    return any(
        "session_id" in record and record.get("type") in _OWN_TYPES and ("subtype" in record or "message" in record)
        for record in source.head
    )


def read(source: Source) -> Iterator[Session]:
    damage: list[Damage] = []
    runs: dict[str, _Run] = {}  # a log may hold many runs, and a resumed one keeps its id
    native_id = next((found for record in source.head if (found := as_text(record.get("session_id")))), "")
    for record in source.records(damage):
        native_id = as_text(record.data.get("session_id")) or native_id
        run = runs[native_id] = runs.pop(native_id) if native_id in runs else _Run(native_id)
        run.session.damage += damage
        damage.clear()
        run.builder.feed([record], run.event)
    sessions = [run.finish() for run in runs.values() or [_Run(native_id)]]
    sessions[-1].damage += damage
    yield from sessions


class _Run(Log):
    def __init__(self, native_id: str) -> None:
        super().__init__()
        self.session.format, self.session.native_id = "claude-stream", native_id

    def event(self, record: Json) -> None:
        kind = record.get("type")
        self.session.cwd = self.session.cwd or as_text(record.get("cwd"))
        if record.get("parent_tool_use_id"):
            for text in texts_of(as_object(record.get("message")).get("content")) if kind == "assistant" else []:
                self.builder.say("report", text)
        elif kind == "result":
            self.close(record)
        elif kind not in _BOOKKEEPING:
            if kind in ("user", "assistant"):
                self.session.stop_cause = ""
            renamed = {"toolUseResult": "tool_use_result", "isApiErrorMessage": "error", "isMeta": "isSynthetic"}
            self.record(record | {name: record.get(own) for name, own in renamed.items()})

    def close(self, result: Json) -> None:
        text, subtype = as_text(result.get("result")), as_text(result.get("subtype"))
        if result.get("is_error") or subtype.startswith("error"):
            detail = clip_line(text, EVENT_CHARS) or subtype
            self.session.stop_cause = _CAUSES.get(subtype, f"the run failed: {detail}")
            self.builder.event("api_error", detail)
            return
        if not any(turn.role == "agent" for turn in self.session.turns[-1:]):
            self.builder.say("agent", text)
        self.builder.event("turn_ended")

    def finish(self) -> Session:
        session = super().finish()
        if session.turns and session.turns[-1].role == "agent":
            session.stop_cause = "the run ends without its result"
        return session
