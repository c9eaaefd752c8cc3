"""What the index holds of a record: a row for each item and each passage."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace

import orjson

from extractors.schema import Item
from recovery.search.embedding import Vector
from recovery.search.wording import agent_key, path_key, paths_in, with_parts
from recovery.store.passages import passages
from recovery.store.record import Record
from recovery.transcripts.times import believable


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
    is_point: bool  # there are few, and the model reads each
    vector: Vector | None = None
    space: str = ""  # of its vector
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
            is_point=key in trusted,
            agent=agent_key(session.agent),
            branch=session.branch,
            files="".join(f"\n{path_key(path)}" for path in dict.fromkeys([*files, *paths_in(text)])) + "\n",
        )

    items, prose = record.report.points, passages(session.id, record.turns)
    trusted = {item.id for item in items if item.trusted}
    if doc := record.report.doc:
        types = doc.model_dump(exclude={"time"})
        name = [session.native_id.removeprefix("doc:")]
        rows = [row(it.id, "doc", "", it.text, orjson.dumps(asdict(it) | types).decode(), name) for it in prose]
        return [replace(each, tags=list(types.values())) for each in rows]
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
