"""A page of a long list, and the cards of the things on it."""

from collections.abc import Sequence
from typing import TypeVar

from recovery.memory.positions import Position
from recovery.memory.standing import Standing
from recovery.views import cards
from recovery.views.cards import Card

PAGE = 40

_Each = TypeVar("_Each")


def page_of(found: Sequence[_Each], page: int) -> tuple[Sequence[_Each], Card]:
    """The things on a page, and where it is in the list. Past the end is the last page, since lists shrink under review."""
    pages = max(-(-len(found) // PAGE), 1)
    page = min(max(page, 1), pages)
    return found[(page - 1) * PAGE : page * PAGE], {"page": page, "pages": pages, "total": len(found)}


def cards_of(memory: Standing, named: Sequence[tuple[str, str]]) -> list[Card]:
    """The cards of items, entries and statements, given as session and id, each with what links have made of it."""
    others = {key for session, key in named if not session}
    made = [
        *map(cards.of_point, memory.every_item_named(each for each in named if each[0])),
        *map(cards.of_entry, memory.entries_named(others)),
        *(cards.of_position(Position.of_stated(it)) for it in memory.every_stated(look=False) if it.id in others),
    ]
    by_id = {card["id"]: card for card in with_fates(memory, made)}
    return [by_id[key] for _, key in named if key in by_id]


def with_fates(memory: Standing, made: list[Card]) -> list[Card]:
    gives_way, disputed = memory.giving_way(), {link.earlier for link in memory.disputes()}
    successors = {new for new, relation in gives_way.values() if relation != "repeats"}
    for card in made:
        key = card["id"]
        card |= {"fate": gives_way.get(key, ("", ""))[1], "disputed": key in disputed, "hasPast": key in successors}
    return made
