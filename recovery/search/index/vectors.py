"""Gives rows their vectors. The model reads a point; any other row gets its gist, which costs next to nothing."""

from collections.abc import Iterable

import orjson

from recovery.core.ids import digest
from recovery.search.embedding import load_embedder
from recovery.search.embedding.embedder import unit
from recovery.search.embedding_models import models
from recovery.search.index.rows import Row

_WORTH_A_DOWNLOAD = 0.1  # the share of a session's rows that are in another script
_MOST_QUESTIONS = 3


def space(model: str, *, is_point: bool) -> str:
    """Only vectors of one space can be compared."""
    return digest(model, is_point)


def faces(row: Row) -> list[str]:
    """Its text, and each question that a model wrote for it."""
    return [row.text, *(orjson.loads(row.entry).get("questions", [])[:_MOST_QUESTIONS] if row.is_point else [])]


def models_for(rows: list[Row]) -> list[str]:
    """The model that each row of one session needs."""
    chosen = models()
    readers = [chosen.for_text(row.text) for row in rows]
    foreign = [row for row, model in zip(rows, readers, strict=True) if model != chosen.main]
    if len(foreign) < _WORTH_A_DOWNLOAD * len(rows) and not any(row.is_point for row in foreign):
        return [chosen.main] * len(rows)
    return readers


def add_vectors(rows: list[Row], previous: Iterable[Row]) -> dict[str, list[str]]:
    """Embeds only text that is not among the `previous` rows. Returns notes on each model that could not be had."""
    known = {(row.space, row.text): row.vector for row in previous}
    lacking = {}
    for row, model in zip(rows, models_for(rows), strict=True):
        row.space = space(model, is_point=row.is_point)
        row.vector = known.get((row.space, row.text))
        if row.vector is not None:
            continue
        embedder, notes = load_embedder(model, "network" if row.is_point else "word_vectors")
        if not embedder:
            row.space, lacking[model] = "", notes
        elif row.is_point:
            row.vector = unit(sum(map(embedder.embed, faces(row))))  # type: ignore[arg-type]
        else:
            row.vector = embedder.gist(row.text)
    return lacking
