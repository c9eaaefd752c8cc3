"""Fill a size with whole entries, the most needed first."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple


class Offer(NamedTuple):
    """One wording of an entry. A later offer with the same section and place takes the earlier one's room."""

    rank: float  # the lowest is taken first
    section: str
    place: tuple[int, ...]
    text: str
    needs: tuple[tuple[int, ...], ...] = ()  # places in its section, without which it would mislead
    quote: str = ""  # words that make it needless if another entry has them


def pack(offers: Sequence[Offer], sections: Sequence[str], room: int) -> tuple[dict[str, list[str]], int]:
    """Each section's entries in order, and how many entries were left out."""
    quoting = {offer.text for offer in offers if offer.quote}
    draft, _ = _filled(offers, sections, room)
    said = "\n".join(text for entries in draft.values() for text in entries if text not in quoting)
    return _filled((offer for offer in offers if not (offer.quote and offer.quote in said)), sections, room)


def _filled(offers: Iterable[Offer], sections: Sequence[str], room: int) -> tuple[dict[str, list[str]], int]:
    taken: dict[str, dict[tuple[int, ...], str]] = {section: {} for section in sections}
    offered = set()
    for offer in sorted(offers, key=lambda offer: offer.rank):
        offered.add((offer.section, offer.place))
        entries = taken[offer.section]
        had = len(entries[offer.place]) + 1 if offer.place in entries else 0
        cost = len(offer.text) + 1 - had + (0 if entries else len(f"\n## {offer.section}\n\n"))
        if 0 < cost <= room and all(place in entries for place in offer.needs):
            entries[offer.place] = offer.text
            room -= cost
    packed = {name: [entries[place] for place in sorted(entries)] for name, entries in taken.items() if entries}
    return packed, len(offered) - sum(map(len, packed.values()))
