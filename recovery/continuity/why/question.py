"""The answer to a question: the points that answer it, or else what comes nearest."""

from recovery.continuity.why.chains import Chains, point_result
from recovery.continuity.why.fit import alike, fits, held_by, subject_of
from recovery.continuity.why.results import Why
from recovery.memory.positions import Position
from recovery.memory.standing import Standing
from recovery.search.embedding import load_embedder

CLOSE = 0.08  # how far a further answer's score may fall below the first's
_LATEST_POINTS, _LATEST_ENTRIES = 1000, 200  # of each shelf; a search by meaning through all takes the index


def answer(question: str, memory: Standing, limit: int) -> Why:
    chains, asked = Chains(memory), subject_of(question)
    holding, total = memory.holding(asked), memory.statement_count() + len(chains.stated)
    having = {key: held for key, pending, held in holding if not pending}
    having |= held_by(map(Position.of_stated, chains.stated.values()), asked)
    having |= {key: held for key, pending, held in reversed(holding) if pending and not chains.has_given_way(key)}

    def read(key: str) -> Position:
        return chains.position(key) or Position.of_entry(memory.entries_named([key])[0])

    found = fits(question, having, total, read)
    lacks_model = total and not load_embedder()[0]
    notes = ["Only words were compared: the embedding model could not be loaded."] if lacks_model else []
    if sure := [fit for fit in found if fit.answers and chains.position(fit.position.id)]:
        close = ((fit.position, fit.score) for fit in sure if fit.score >= sure[0].score - CLOSE)
        return Why(answers=chains.answers(close, limit), notes=notes)

    near: dict[str, float] = {}
    for fit in found or alike(question, _latest(memory)):
        near.setdefault(chains.in_force(fit.position.id), fit.score)
    excerpts = {excerpt["id"]: excerpt for excerpt in memory.excerpts()}
    spoken = {
        key: Position.of_point(each)._replace(why=" ".join(said["text"] for said in each["said"]))
        for key, each in excerpts.items()
    }
    quoted = fits(question, held_by(spoken.values(), asked), len(spoken), spoken.__getitem__)[:limit]
    quoted.sort(key=lambda fit: fit.position.time, reverse=True)
    return Why(
        related=[chains.result(key, score) for key, score in list(near.items())[:limit]],
        quotes=[point_result(excerpts[fit.position.id], fit.score) for fit in quoted],
        notes=notes,
    )


def _latest(memory: Standing) -> list[Position]:
    entries = (entry for entry in memory.latest_entries(_LATEST_ENTRIES)[0] if not entry.pending)
    return [
        *map(Position.of_entry, entries),
        *map(Position.of_point, memory.points(limit=_LATEST_POINTS, settled=True)),
    ]
