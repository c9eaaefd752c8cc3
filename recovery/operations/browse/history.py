"""A point's history: what it replaced or repeats, what became of it, and what the user said of it."""

from collections import defaultdict

from extractors.schema import Item
from recovery.core.errors import NotFoundError
from recovery.memory import events
from recovery.memory.lookup import find_stored
from recovery.memory.positions import Position
from recovery.memory.standing import Standing
from recovery.store import log, reviews
from recovery.views import cards
from recovery.views.cards import Card

MOST_STEPS = 40


def history(memory: Standing, key: str) -> list[Card]:
    """Oldest first. A step is a `point` with its links to earlier ones, or a `review` of this one.

    If this one was corrected, its own step has the `statement` that it began with.
    """
    links = [link for link in memory.every_link() if link.review != "dismissed"]
    made = {(it.later, it.earlier): {"relation": it.relation, "id": it.id, "disputed": it.disputed} for it in links}
    gives_way = memory.giving_way()
    linked = {earlier for _, earlier in made}
    for old, (new, relation) in gives_way.items():  # an entry that reverses another in so many words has no link
        if old not in linked and relation != "repeats":
            made[new, old] = {"relation": relation, "id": "", "disputed": False}
    neighbours = defaultdict(list)
    for later, earlier in made:
        neighbours[later].append(earlier)
        neighbours[earlier].append(later)
    family = [key]
    for member in family:  # it grows, nearest first
        family += [each for each in dict.fromkeys(neighbours[member]) if each not in family][: MOST_STEPS - len(family)]
    known = memory.positions_named(set(family))
    steps: list[Card] = [
        {
            "time": it.time,
            "point": cards.of_position(it) | {"fate": gives_way.get(it.id, ("", ""))[1]},
            "links": [link | {"earlier": old} for (new, old), link in made.items() if new == it.id and old in known],
        }
        for it in known.values()
    ]
    words = [step for line in memory.lines(reviews.ENTRY_TYPE, events.AMENDMENT) if (step := _review(line, key))]
    if key in known and any(step["review"] == "corrected" for step in words):
        own = next(step for step in steps if step["point"]["id"] == key)
        if (first := _first_wording(memory, known[key])) != known[key].statement:
            own["statement"] = first
    said = known[key].time if key in known else ""  # a review follows its point, whatever the clocks say
    return sorted([*steps, *words], key=lambda step: max(step["time"], said if "review" in step else ""))


def _first_wording(memory: Standing, point: Position) -> str:
    if not point.session:
        logged = (events.text(line, "text") for line in memory.lines(events.LOGGED) if line.id == point.id)
        return next(logged, point.statement)
    try:
        item = find_stored(point.id)[1]
    except NotFoundError:  # a later reading no longer has it
        return point.statement
    return item.statement if isinstance(item, Item) else point.statement


def _review(line: log.Entry, key: str) -> Card | None:
    item = line.fields.get("item")
    if isinstance(item, dict) and item.get("id") == key:
        return {"time": line.time, "review": item.get("review"), "statement": item.get("statement")}
    if events.text(line, "target") == key:
        return {"time": line.time, "review": events.text(line, "review"), "statement": events.text(line, "text")}
    return None
