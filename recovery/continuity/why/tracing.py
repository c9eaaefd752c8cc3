"""The answer for a place in a file: the session that made it, and what was decided there."""

from recovery.continuity.why import reasoning
from recovery.continuity.why.blame import change_at
from recovery.continuity.why.chains import Chains
from recovery.continuity.why.makers import Made, made_by
from recovery.continuity.why.place import Place
from recovery.continuity.why.results import Maker, Origin, Why
from recovery.core.encoding import encodable
from recovery.core.redaction import redact
from recovery.core.text import clip
from recovery.memory.points import SessionFacts
from recovery.memory.standing import Standing

_LINE_WIDTH = 200


def trace(place: Place, memory: Standing, limit: int) -> Why:
    change, chains, sessions = change_at(place), Chains(memory), memory.sessions()
    text = clip(redact(change.text.strip()), _LINE_WIDTH)
    found = Why(origin=(origin := Origin(file=encodable(place.file), line=place.line, text=text, commit=change.commit)))
    if change.cut_off:
        found.notes.append("This shallow clone ends at that commit, so it may be older. Run `git fetch --unshallow`.")
    positions, points = memory.every_position(), []
    if made := made_by(change, sessions, found.notes):
        origin.session = _maker(made, next(facts for facts in sessions if facts["id"] == made.record.id))
        if made.basis != "committed":  # the talk around a commit is not about one line of it
            points, found.quotes = reasoning.points_near(made, change, positions), reasoning.words_near(made, change)
    if place.line is None:
        named = [each for each in positions if reasoning.names_file(each, change.names)]
        named.sort(
            key=lambda each: (each.is_users_rule, each.source != "commit", bool(each.why), not each.settled, each.time),
            reverse=True,
        )
        points += [(each, 0.0) for each in named]
    found.answers = chains.answers(points, limit)
    return found


def _maker(made: Made, facts: SessionFacts) -> Maker:
    turn = made.record.turns[made.turns[-1]]
    return Maker(
        id=facts["id"],
        agent=facts["agent"],
        title=facts["title"] or clip(facts["goal"], _LINE_WIDTH),
        transcript=facts["transcript"],
        date=(turn.time or facts["ended"])[:10],
        line=turn.line,
        file=turn.file,
        basis=made.basis,
    )
