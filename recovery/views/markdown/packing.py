"""Fill a size with whole entries, the most needed first."""

from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import NamedTuple

ONLY_IF_NEEDED = float("inf")  # the rank of what is taken only for the sake of another entry


class Offer(NamedTuple):
    """One wording of an entry. A longer offer with the same section and place takes the earlier one's room."""

    rank: float  # the lowest is taken first
    section: str
    place: tuple[int, ...]
    text: str
    needs: tuple[tuple[int, ...], ...] = ()  # places in its section, which come with it since it would mislead alone
    quote: str = ""  # words that make it needless if another entry has them


def pack(offers: Sequence[Offer], sections: Sequence[str], room: int) -> tuple[dict[str, list[str]], int]:
    """Each section's entries in order, and how many entries were left out."""
    quoting = {offer.text for offer in offers if offer.quote}
    draft, _ = _filled(offers, sections, room)
    said = "\n".join(text for entries in draft.values() for text in entries if text not in quoting)
    return _filled((offer for offer in offers if not (offer.quote and offer.quote in said)), sections, room)


def _filled(offers: Iterable[Offer], sections: Sequence[str], room: int) -> tuple[dict[str, list[str]], int]:
    taken: dict[str, dict[tuple[int, ...], str]] = {section: {} for section in sections}
    ranked = sorted(offers, key=lambda offer: offer.rank)
    shortest = {(offer.section, offer.place): offer.text for offer in sorted(ranked, key=lambda it: -len(it.text))}
    for offer in takewhile(lambda offer: offer.rank < ONLY_IF_NEEDED, ranked):
        entries = taken[offer.section]
        if len(offer.text) <= len(entries.get(offer.place, "")):
            continue
        added = {place: shortest[offer.section, place] for place in offer.needs if place not in entries}
        added[offer.place] = offer.text
        had = len(entries[offer.place]) + 1 if offer.place in entries else 0
        cost = (
            sum(len(text) + 1 for text in added.values()) - had + (0 if entries else len(f"\n## {offer.section}\n\n"))
        )
        if cost <= room:
            entries |= added
            room -= cost
    packed = {name: [entries[place] for place in sorted(entries)] for name, entries in taken.items() if entries}
    return packed, len(shortest) - sum(map(len, packed.values()))
