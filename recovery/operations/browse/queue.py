"""What awaits a person: disputes, a model's links, an agent's decisions, and excerpts worth promoting."""

from recovery.core.errors import UsageError
from recovery.memory.standing import Standing
from recovery.operations.browse.paging import cards_of, page_of
from recovery.views import cards
from recovery.views.cards import Card

WORTH_PROMOTING = 0.5  # an excerpt's score is the chance that it is a real point


def queue(memory: Standing, *, part: str = "", page: int = 1) -> Card:
    """A page of one part, by default the first that holds anything, and the size of each."""
    disputes = list({link.id: link for link in memory.disputes()}.values())
    asked = {link.id for link in disputes}
    unreviewed = (link for link in memory.every_link()[::-1] if not (link.review or link.by == "user"))
    new = [it for it in unreviewed if not (it.disputed or it.id in asked)]
    # A wrong link that retires a point loses more than one that joins two.
    links = {"disputes": disputes, "links": sorted(new, key=lambda link: link.relation == "repeats")}
    items = {
        "decisions": [*(("", key) for key in memory.pending_ids()), *memory.unreviewed_decisions()],
        "excerpts": memory.excerpts_at_risk(WORTH_PROMOTING),
    }
    counts = {name: len(each) for lists in (links, items) for name, each in lists.items()}
    part = part or next((name for name in counts if counts[name]), "disputes")
    if part in links:
        shown, paging = page_of(links[part], page)
        sides = memory.positions_named({key for link in shown for key in (link.later, link.earlier)})
        made = [cards.of_link(link, sides) for link in shown if link.later in sides and link.earlier in sides]
    elif part in items:
        named, paging = page_of(items[part], page)
        made = cards_of(memory, named)
    else:
        raise UsageError(f"The queue has no part {part!r}. Use one of {', '.join(counts)}.")
    return {"part": part, "counts": counts, "cards": made, **paging}
