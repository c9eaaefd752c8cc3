"""The log's entries about items, and which item of an extraction each one means."""

from collections import defaultdict
from contextlib import suppress
from functools import lru_cache

from pydantic import BaseModel, ValidationError

from extractors.schema import Evidence, Item
from recovery.store import log
from recovery.store.carrying import is_earlier

ENTRY_TYPE = "review"
MIN_OVERLAP = 0.5  # of the shorter quote


class Review(BaseModel):
    """A user's word on an item. It holds the whole item, so it needs no earlier entry and no extraction."""

    session: str
    item: Item  # `item.review` is the word
    reworded: bool = False  # by this review or an earlier one
    # Statements of other items that quote the same words. The review is not about them.
    apart_from: list[str] = []

    def fit(self, item: Item) -> float:
        """0 if this review is not about the item; the higher, the surer that it is."""
        mine = self.item
        if item.statement in self.apart_from:
            return 0
        # Wrongly hiding an item loses work, so a dismissal must cover the quote that the item rests on.
        share = shared_quote(mine, item)
        if mine.review != "dismissed":
            share = max(share, shared_quote(item, mine))
        return share and share + (item.id == mine.id) + (item.kind == mine.kind) + (item.statement == mine.statement)


def by_session() -> dict[str, list[Review]]:
    """Every review, oldest first. Callers must not change them."""
    return _replay(log.version())


@lru_cache(maxsize=1)
def _replay(_version: object) -> dict[str, list[Review]]:
    found = defaultdict(list)
    for entry in in_effect(list(log.entries(ENTRY_TYPE, log.UNDO))):
        with suppress(ValidationError):
            review = Review.model_validate(entry.fields)
            found[review.session].append(review)
    return dict(found)


def in_effect(entries: list[log.Entry]) -> list[log.Entry]:
    """The reviews among these entries, without those that were undone."""
    undone = log.taken_back(entries)
    return [entry for entry in entries if entry.type == ENTRY_TYPE and entry.id not in undone]


def attach(reviews: list[Review], items: list[Item]) -> list[tuple[Review, Item | None]]:
    """The latest review of each point, with the one item that now makes that point, if any does."""
    latest: list[Review] = []
    for review in reviews:
        latest = [earlier for earlier in latest if not _same_point(earlier, review)] + [review]
    # Where an extraction merged two points, a dismissal of one does not take the other with it.
    pairs = sorted(
        (review.item.review == "dismissed", -fit, number, place)
        for number, review in enumerate(latest)
        for place, item in enumerate(items)
        if (fit := review.fit(item))
    )
    places: dict[int, int] = {}
    for _, _, number, place in pairs:
        if number not in places and place not in places.values():
            places[number] = place
    return [(review, items[places[number]] if number in places else None) for number, review in enumerate(latest)]


def _same_point(earlier: Review, later: Review) -> bool:
    return later.item.statement not in earlier.apart_from and later.fit(earlier.item) > 0


def shared_quote(quoting: Item, item: Item) -> float:
    """How far any of `quoting`'s quotes overlaps the first of `item`'s; 0 if too little to count."""
    share = max(_overlap(evidence, item.evidence[0]) for evidence in quoting.evidence)
    return share if share >= MIN_OVERLAP else 0


def _overlap(one: Evidence, other: Evidence) -> float:
    first, second = sorted((one, other), key=lambda evidence: (evidence.line, evidence.offset))
    shorter, longer = sorted((one.quote, other.quote), key=len)
    files = {None if is_earlier(each.file) else each.file for each in (one, other)}
    if len(files) > 1 or second.line > first.line + first.quote.count("\n") or not shorter:
        return 0
    if shorter in longer:  # whatever the offsets, which move when a reader or a redaction rule changes
        return 1
    common = first.quote[second.offset - first.offset :]
    return len(common) / len(shorter) if second.quote.startswith(common) else 0
