"""Replaying VS Code's mutation log into the chat that it describes."""

from typing import Any

from recovery.transcripts.builder import SessionBuilder
from recovery.transcripts.decoding.jsonl import Json, as_object, as_objects, as_text
from recovery.transcripts.source import Source

LINE = "recover:line"  # added to each object: the log line that wrote it
REMOVED = "recover:removed"  # added to a request that the user undid

_INITIAL, _SET, _PUSH, _DELETE = range(4)
_STAMP_DEPTH = 5  # chat, requests, request, response, item


def is_mutation(record: Json) -> bool:
    if record.get("kind") == _INITIAL:
        return "requests" in as_object(record.get("v"))
    return record.get("kind") in (_SET, _PUSH) and isinstance(record.get("k"), list) and record["k"][:1] == ["requests"]


def replay(source: Source, builder: SessionBuilder) -> Json:
    """The chat as it last stood, with the requests that were removed from it still in their places."""
    chat: Json = {"requests": []}
    history: dict[object, Json] = {}

    def apply(record: Json) -> None:
        _stamp(record.get("v"), builder.line, _STAMP_DEPTH)
        if record["kind"] == _INITIAL:
            chat.update(record["v"])
        else:
            _mutate(chat, record, builder.line)
        history.update((_key(request), request) for request in as_objects(_touched(chat, record)))

    builder.feed(source.records(builder.session.damage), apply)
    kept = {_key(request) for request in as_objects(chat.get("requests"))}
    return chat | {"requests": [request | {REMOVED: key not in kept} for key, request in history.items()]}


def _touched(chat: Json, record: Json) -> object:
    """The requests that a mutation may have added. Going through all of them each time would be quadratic."""
    match record.get("k"), chat.get("requests"):
        case ["requests", int(index), *_], list(requests):
            return requests[index : index + 1]
        case ["requests"], _ if record["kind"] == _PUSH:
            return record.get("v")
        case ((["requests"] | None), requests):
            return requests
    return []


def _key(request: Json) -> object:
    return as_text(request.get("requestId")) or id(request)


def _mutate(chat: Json, record: Json, line: int) -> None:
    *path, last = record["k"]
    parent: Any = chat
    for step in path:
        if isinstance(parent, list) and step == len(parent):
            parent.append({})  # the line that added it was lost
        parent = parent[step]
    if record["kind"] == _SET:
        parent[last] = record.get("v")
        if last in ("value", "text"):
            parent[LINE] = line
    elif record["kind"] == _PUSH:
        items = parent.setdefault(last, [])
        items[record.get("i", len(items)) :] = record.get("v") or []
    elif record["kind"] == _DELETE:
        parent.pop(last, None)


def _stamp(value: object, line: int, depth: int) -> None:
    if depth and isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            _stamp(child, line, depth - 1)
        if isinstance(value, dict):
            value[LINE] = line
