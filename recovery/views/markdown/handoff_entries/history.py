"""The entries that quote the earlier conversation, in order."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise, takewhile, zip_longest
from typing import TYPE_CHECKING

from recovery.core import labels
from recovery.core.text import prose
from recovery.memory.state.talk import changes_course, is_assent, is_bare_reply
from recovery.views import words
from recovery.views.markdown.handoff_entries.account import finished_cleanly
from recovery.views.markdown.handoff_entries.ranks import DETAIL, HISTORY, NEEDED, SPARE, USEFUL
from recovery.views.markdown.handoff_entries.wording import Lengths, Wanted, bullet, or_picked, sized
from recovery.views.markdown.packing import Offer

if TYPE_CHECKING:
    from extractors.schema import Item
    from recovery.store.report import Report, State
    from recovery.store.working_state import Noted

RECENT_REQUESTS = 2  # how far back the history of such a session goes


def history(report: Report, wanted: Wanted) -> Iterator[Offer]:
    """Nothing that no model has read is quoted without the user's next message, which may have turned it down."""
    state = report.state
    entries = [each for each in state.history if each.source == "model" or not _held_what_was_given_up(each, state)]
    entries = [each for before, each in pairwise([None, *entries]) if each and not _answers_nothing(before, each)]
    reach = RECENT_REQUESTS if finished_cleanly(report) else len(entries)
    spoke = [(each.line, 0, number) for number, each in enumerate(entries) if each.source == "user"]

    questions: dict[tuple[int, ...], tuple[int, int, int]] = {
        (reply.line, 0, number + 1): (asked.line, 0, number)
        for number, (asked, reply) in enumerate(pairwise(entries))
        if reply.source == "user" and asked.source != "user" and (asked.line == reply.line or is_bare_reply(reply.text))
    }

    def followed(offer: Offer) -> Offer:
        later = [place for place in spoke if place > offer.place] if offer.place[0] >= state.read_to else []
        needs = later[:1] + list(takewhile(lambda place: changes_course(entries[place[2]].text), later[1:]))
        asked = [questions[place] for place in (offer.place, *needs) if place in questions]
        return offer._replace(needs=tuple(place for place in (*needs, *asked) if place != offer.place))

    for number, (entry, reply) in enumerate(zip_longest(entries, entries[1:])):
        place = (entry.line, 0, number)
        age = sum(other > place for other in spoke)
        lengths: Lengths = ((USEFUL + 4 + 2.5 * age, 350), (DETAIL + 2 * age, 900), (SPARE + age, 2400))
        if entry.source == "user":
            lengths = ((NEEDED + 4 + min(age, 20) / 2, 260), (USEFUL + 5 + age, 600), (DETAIL + 7 + age, 1200))
            if entry.line <= state.read_to:  # a model has already taken from it what lasts
                lengths = ((USEFUL + age * (3 if entry.text.endswith("?") else 1), 260), (DETAIL + 5 + age, 600))
        elif entry.source == "agent" and entry.line <= state.read_to:  # a closing report says most of what was done
            lengths = ((USEFUL + 1 + 1.5 * age, 700), (USEFUL + 7 + 2 * age, 1400), (SPARE + age, 2400))
        elif entry.source in ("plan", "summary", "model"):
            lengths = ((USEFUL + 4.5, 700), (DETAIL + age, 1600), (SPARE + age, 3500))
        if age >= reach:
            lengths = tuple((rank + DETAIL, size) for rank, size in lengths)
        if place in spoke[:1] and not state.read_to:  # how it began
            lengths = ((USEFUL, 260), *lengths)
        for offer in sized(entry, HISTORY, place, lengths, or_picked(wanted, reply)):
            if entry.source == "model":
                offer = offer._replace(text=bullet(f"As of line {entry.line}, in a model's words: {entry.text}"))
            yield followed(offer)
    excerpts = [item for item in report.items if not item.trusted]
    ranks = {item.id: number for number, item in enumerate(excerpts)}
    for number, item in enumerate(labels.as_conversation(excerpts)):
        place = (0 if item.evidence[0].file else item.exchange[0].line, 1, number)
        rank = (USEFUL + 6 if item.at_risk else SPARE) + 1.5 * ranks[item.id]
        yield followed(Offer(rank, HISTORY, place, _excerpt(item), quote=prose(item.exchange[0].text)))


def _answers_nothing(before: Noted | None, entry: Noted) -> bool:
    """Whether it is a bare yes or pick whose question is not at hand. A no stays, since it may disown a quotation."""
    is_alone = entry.source == "user" and (before is None or before.source not in ("agent", "plan"))
    return is_alone and is_assent(entry.text) and not changes_course(entry.text)


def _held_what_was_given_up(entry: Noted, state: State) -> bool:
    """Whether a model found a dropped plan in this turn, or in the agent's work on the same request."""
    asked = [each.line for each in (*state.history, *state.request) if each.source == "user"]
    if entry.source == "user":
        return any(each.line == entry.line for each in state.given_up)
    return any(bisect_right(asked, each.line) == bisect_right(asked, entry.line) for each in state.given_up)


def _excerpt(item: Item) -> str:
    known = words.standing(item) if not item.at_risk else ""
    source = bullet(", ".join(filter(None, (item.date, labels.start(item), known))))
    return "\n".join([source, *(f"  - {speaker}: {text}" for speaker, text in words.exchange(item))])
