"""What the index holds of a record: a row for each item and each passage."""

import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from itertools import islice

import orjson

from extractors.schema import Item
from recovery.search.embedding import Vector, can_embed
from recovery.search.wording import agent_key, path_key, paths_in, with_parts
from recovery.store.passages import Passage, passages
from recovery.store.record import Record
from recovery.transcripts.times import believable

VECTORS_A_ROOT = 1.5  # a session's vectors, for each unit of the square root of its number of passages
VECTORS_A_DOC = 40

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

    def row(key: str, kind: str, date: str, text: str, entry: str, files: Iterable[str] = ()) -> Row:
        return Row(
            id=key,
            session=session.id,
            project=project.key if project else "",
            kind=kind,
            transcript=session.transcript,
            date=believable(date or session.ended or session.started)[:10],
            text=with_parts(text),
            entry=entry,
            wants_vector=key in earning,
            agent=agent_key(session.agent),
            branch=session.branch,
            files="".join(f"\n{path_key(path)}" for path in dict.fromkeys([*files, *paths_in(text)])) + "\n",
        )

    items, prose = record.report.points, passages(session.id, record.turns)
    if doc := record.report.doc:
        earning = set(islice((it.id for it in prose if can_embed(it.text)), VECTORS_A_DOC))
        types = doc.model_dump(exclude={"time"})
        name = [session.native_id.removeprefix("doc:")]
        rows = [row(it.id, "doc", "", it.text, orjson.dumps(asdict(it) | types).decode(), name) for it in prose]
        return [replace(each, tags=list(types.values())) for each in rows]
    earning = _earning_a_vector(items, prose)
    rows = [
        *(row(it.id, it.kind, it.date, _item_text(it), it.model_dump_json(), it.files) for it in items),
        *(row(it.id, "passage", it.time, it.text, orjson.dumps(it).decode()) for it in prose),
    ]
    # LanceDB would insert a repeated id twice.
    return list({row.id: row for row in reversed(rows)}.values())


def _item_text(item: Item) -> str:
    parts = [
        item.statement,
        item.context,
        item.why,
        *(f"{each.option} {each.why}" for each in item.rejected),
        item.tradeoff,
        *item.questions,
    ]
    parts += [evidence.quote for evidence in item.evidence] + item.files
    # An offline item's statement and reason are often its quote: said twice, their words would count twice.
    kept: list[str] = []
    for part in filter(None, parts):
        if not any(part in earlier for earlier in kept):
            kept = [earlier for earlier in kept if earlier not in part] + [part]
    return "\n".join(kept)


def _earning_a_vector(items: list[Item], prose: list[Passage]) -> set[str]:
    """Embedding is most of the cost of indexing. It goes to items, then to the user's words and to reasons."""
    allowance = round(VECTORS_A_ROOT * len(prose) ** 0.5)
    readable = (item for item in items if can_embed(item.statement))
    chosen = {item.id for place, item in enumerate(readable) if item.trusted or place < allowance}
    if (spare := allowance - len(chosen)) <= 0:
        return chosen
    worth = {each: len(_REASONING.findall(each.text)) + (each.role == "user") for each in prose}
    best = (each.id for each in sorted(worth, key=lambda each: -worth[each]) if worth[each] and can_embed(each.text))
    return chosen.union(islice(best, spare))
