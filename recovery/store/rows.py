"""What the index holds of a record: a row for each item and each passage."""

import json
import re
from dataclasses import asdict, dataclass, field

from extractors.schema import Item
from recovery.store.embedding import Vector, can_embed
from recovery.store.passages import Passage, passages
from recovery.store.record import Record

EMBEDDED_PASSAGES = 30  # a session

_REASONING = re.compile(
    r"\b(because|instead|rather than|so that|otherwise|root cause|the (?:problem|issue|reason|fix)|turns out"
    r"|trade-?off|decid\w+|on purpose|intentional\w*|must|never|cannot|can['’]t|do(?:es)?n['’]t|won['’]t|why)\b",
    re.IGNORECASE,
)


@dataclass(slots=True)
class Row:
    id: str
    session: str
    project: str
    kind: str
    transcript: str
    date: str
    text: str  # what is searched
    entry: str  # the item or passage, as JSON
    wants_vector: bool
    vector: Vector | None = None
    agent: str = ""  # as `agent_key` gives it
    branch: str = ""
    files: str = ""  # a `path_key` a line
    tags: list[str] = field(default_factory=list)


def rows_of(record: Record) -> list[Row]:
    session, project = record.report.session, record.report.project

    def row(key: str, kind: str, date: str, text: str, entry: str, earned: bool) -> Row:
        day = (date or session.ended or session.started)[:10]
        owner = project.key if project else ""
        return Row(key, session.id, owner, kind, session.transcript, day, text, entry, earned and can_embed(text))

    prose = passages(session.id, record.turns)
    earning = _earning_a_vector(prose)
    rows = [
        *(row(it.id, it.kind, it.date, _item_text(it), it.model_dump_json(), True) for it in record.report.items),
        *(row(it.id, "passage", it.time, it.text, json.dumps(asdict(it)), it.id in earning) for it in prose),
    ]
    # LanceDB would insert a repeated id twice.
    return list({row.id: row for row in reversed(rows)}.values())


def _item_text(item: Item) -> str:
    parts = [item.statement, item.why, *(f"{each.option} {each.why}" for each in item.rejected), item.tradeoff]
    parts += [evidence.quote for evidence in item.evidence] + item.files
    # An offline item's statement and reason are often its quote: said twice, their words would count twice.
    kept: list[str] = []
    for part in filter(None, parts):
        if not any(part in earlier for earlier in kept):
            kept = [earlier for earlier in kept if earlier not in part] + [part]
    return "\n".join(kept)


def _earning_a_vector(prose: list[Passage]) -> set[str]:
    """Embedding is most of the cost of indexing, so it goes to the user's words and to passages that give reasons."""
    worth = {each.id: len(_REASONING.findall(each.text)) + (each.role == "user") for each in prose}
    best = sorted(worth, key=lambda key: -worth[key])[:EMBEDDED_PASSAGES]
    return {key for key in best if worth[key]}
