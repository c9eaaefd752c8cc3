"""The answer to a question: the points that answer it, or else what comes nearest."""

from recovery.continuity.why.chains import Chains, point_result
from recovery.continuity.why.fit import fits
from recovery.continuity.why.results import Why
from recovery.memory.positions import Position
from recovery.memory.standing import Standing
from recovery.search.embedding import load_embedder

CLOSE = 0.08  # how far a further answer's score may fall below the first's


def answer(question: str, memory: Standing, limit: int) -> Why:
    chains = Chains(memory)
    pending = [Position.of_entry(entry) for entry in memory.entries() if entry.pending]
    found = fits(question, [*chains.positions.values(), *pending])
    lacks_model = chains.positions and not load_embedder()[0]
    notes = ["Only words were compared: the embedding model could not be loaded."] if lacks_model else []
    if sure := [fit for fit in found if fit.answers and fit.position.id in chains.positions]:
        close = ((fit.position, fit.score) for fit in sure if fit.score >= sure[0].score - CLOSE)
        return Why(answers=chains.answers(close, limit), notes=notes)

    near: dict[str, float] = {}
    for fit in found:
        near.setdefault(chains.in_force(fit.position.id), fit.score)
    excerpts = {excerpt["id"]: excerpt for excerpt in memory.excerpts()}
    spoken = [
        Position.of_point(each)._replace(why=" ".join(said["text"] for said in each["said"]))
        for each in excerpts.values()
    ]
    quoted = sorted(fits(question, spoken)[:limit], key=lambda fit: fit.position.time, reverse=True)
    return Why(
        related=[chains.result(key, score) for key, score in list(near.items())[:limit]],
        quotes=[point_result(excerpts[fit.position.id], fit.score) for fit in quoted],
        notes=notes,
    )
