"""Data exports of chat sites: many conversations a file, each a tree of edited prompts and retried replies."""

from collections.abc import Callable, Iterator

from recovery.transcripts.builder import SessionBuilder
from recovery.transcripts.decoding.jsonl import Json, Record, as_objects
from recovery.transcripts.decoding.numbered_json import line_of
from recovery.transcripts.session import Damage, Session
from recovery.transcripts.source import Source


def holds_conversations(source: Source, is_conversation: Callable[[Json], bool]) -> bool:
    return any(is_conversation(found) for record in source.head for found in _unwrapped(record))


def read_conversations(
    source: Source, blank: Callable[[], Session], fill: Callable[[SessionBuilder, Json], None]
) -> list[Session]:
    """Oldest first, by the last thing said. Exports come in no fixed order."""
    damage: list[Damage] = []
    sessions = []
    for record in source.records(damage):
        for conversation in _unwrapped(record.data):
            builder = SessionBuilder(blank())
            builder.line = record.line
            fill(builder, conversation)
            if builder.session.turns:
                sessions.append(builder.session)
    sessions = sorted(sessions, key=lambda session: max(turn.time for turn in session.turns)) or [blank()]
    for session in sessions:
        session.damage += damage  # what was lost may have belonged to any of them
    return sessions


def feed_tree(
    builder: SessionBuilder, nodes: dict[str, Json], parent_key: str, current: str, handle: Callable[[Json], None]
) -> None:
    """Call `handle` on each node in the order of the conversation, with replaced branches marked abandoned."""
    parents = {key: str(node.get(parent_key) or "") for key, node in nodes.items()}
    for key, abandoned in _walk(parents, current):
        start = len(builder.session.turns)
        builder.feed([Record(line_of(nodes[key], builder.line), 0, nodes[key])], handle)
        for turn in builder.session.turns[start:]:
            turn.abandoned = abandoned


def _walk(parents: dict[str, str], current: str) -> Iterator[tuple[str, bool]]:
    live: set[str] = set()
    key = current if current in parents else next(reversed(parents), "")
    while key in parents and key not in live:
        live.add(key)
        key = parents[key]
    forks = {parents[key] for key in live} - {""}
    children: dict[str, list[str]] = {}
    for key in sorted(parents, key=live.__contains__):
        children.setdefault(parents[key], []).append(key)
    # A node whose parent is unknown starts a branch; a loop of nodes has no start, and comes last.
    starts = [
        key for siblings in (children[parent] for parent in children if parent not in parents) for key in siblings
    ]
    stack = [(key, False) for key in reversed([*starts, *parents])]
    seen = set()
    while stack:
        key, abandoned = stack.pop()
        if key not in seen:
            seen.add(key)
            abandoned = key not in live and (abandoned or parents[key] in forks)
            yield key, abandoned
            stack += [(child, abandoned) for child in reversed(children.get(key, []))]


def _unwrapped(record: Json) -> list[Json]:
    return as_objects(record.get("conversations")) or [record]
