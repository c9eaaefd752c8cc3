"""Join what a model said of one part of a session to what it said of the parts before."""

from extractors.schema import Reading

# These are true only of a moment. The other roles add up.
_PASSING = ("request", "in_flight", "next", "question")


def joined(earlier: Reading | None, later: Reading) -> Reading:
    if not earlier:
        return later
    renewed = any(fact.role in _PASSING for fact in later.state)
    lasting = [fact for fact in earlier.state if not (renewed and fact.role in _PASSING)]
    return Reading(
        title=later.title or earlier.title,
        state=list({fact.text.casefold(): fact for fact in [*lasting, *later.state]}.values()),
        given_up=earlier.given_up + later.given_up,
        settled=list({item.statement.casefold(): item for item in [*earlier.settled, *later.settled]}.values()),
    )
