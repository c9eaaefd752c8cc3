"""OpenHands' events: gathered in one file, or a file each in the folder beside `base_state.json`.

From the folder, a turn's line is its event's ordinal.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from recovery.transcripts.blocks import add_output, texts_of
from recovery.transcripts.builder import SessionBuilder
from recovery.transcripts.decoding.jsonl import Json, Record, as_object, as_text, first_text
from recovery.transcripts.discovery.peek import document
from recovery.transcripts.session import Damage, Session
from recovery.transcripts.source import Source

AGENT = "OpenHands"

_BOOKKEEPING = (
    "SystemPromptEvent",
    "ConversationStateUpdateEvent",
    "CondensationRequest",
    "TokenEvent",
    "LLMCompletionLogEvent",
    "HookExecutionEvent",
)


def detect(source: Source) -> bool:
    if source.path.parent.name == "events" and source.path.name.startswith("event-"):
        return False  # one event is no session
    return _is_state(source) or any(
        record.get("kind") in ("MessageEvent", "ActionEvent") and "source" in record for record in source.head
    )


def _is_state(source: Source) -> bool:
    return any({"id", "agent", "workspace", "persistence_dir"} <= record.keys() for record in source.head[:1])


def read(source: Source) -> Iterator[Session]:
    session = Session("openhands", AGENT)
    records = source.records(session.damage)
    if _is_state(source):
        session.native_id = as_text(source.head[0]["id"])
        session.cwd = as_text(as_object(source.head[0]["workspace"]).get("working_dir"))
        records = _events(source.path.parent / "events", session.damage)
    builder = SessionBuilder(session)
    builder.feed(records, partial(_event, builder))
    yield session


def _events(folder: Path, damage: list[Damage]) -> Iterator[Record]:
    for ordinal, path in enumerate(sorted(folder.glob("event-*.json")), 1):
        if event := as_object(document(path)):
            yield Record(ordinal, 0, event)
        else:
            damage.append(Damage(ordinal, f"{path.name} cannot be read"))


def _event(builder: SessionBuilder, event: Json) -> None:
    builder.time = as_text(event.get("timestamp"))
    match kind := event.get("kind"):
        case "MessageEvent":
            builder.skip(*texts_of(event.get("extended_content")))
            if event.get("source") == "environment":
                builder.skip_record()
            for text in texts_of(event["llm_message"].get("content")):
                if event.get("source") == "agent":
                    builder.say("agent", text)
                elif event.get("sender"):
                    builder.say("report", text)
                elif event.get("source") == "user":
                    builder.prompt(text)
        case "ActionEvent":
            _action(builder, event)
        case "ObservationEvent" | "AgentErrorEvent" | "UserRejectObservation":
            builder.skip_record()
            _observation(builder, event)
        case "Condensation":
            builder.event("compacted")
            builder.say("summary", as_text(event.get("summary")))
        case "PauseEvent" | "InterruptEvent":
            builder.event("interrupted")
        case "ConversationErrorEvent":
            builder.event("api_error", first_text(event, "detail", "code"))
        case _ if kind in _BOOKKEEPING:
            builder.skip_record()
        case _:
            builder.unknown(kind)


def _action(builder: SessionBuilder, event: Json) -> None:
    name, action = as_text(event.get("tool_name")), as_object(event.get("action"))
    builder.say("thinking", as_text(event.get("reasoning_content")))
    for text in texts_of(event.get("thought")):
        builder.say("agent", text)
    if name == "finish":
        builder.say("agent", as_text(action.get("message")))
        builder.event("turn_ended")
    elif name == "think":
        builder.say("thinking", as_text(action.get("thought")))
    else:
        if name in ("file_editor", "str_replace_editor"):
            name = "view" if action.get("command") == "view" else "edit"
        builder.skip(*map(as_text, action.values()))
        builder.call(as_text(event.get("tool_call_id")), name, action)


def _observation(builder: SessionBuilder, event: Json) -> None:
    if not (call := builder.claim(as_text(event.get("tool_call_id")))):
        return
    if event["kind"] == "UserRejectObservation":
        builder.settle(call, "rejected", "")
        return
    seen = as_object(event.get("observation"))
    output = next(iter(texts_of(seen.get("content"))), as_text(event.get("error")))
    still_running = seen.get("exit_code") == -1
    add_output(
        builder,
        call,
        output,
        "error" in event or bool(seen.get("is_error") or (seen.get("exit_code") and not still_running)),
    )
