"""What was left open, followed across every session and log entry that raises it."""

from collections import Counter, defaultdict
from datetime import date
from typing import NamedTuple

from extractors.terms import terms
from recovery.continuity.journal.lines import JournalLine

REVIEW_DAYS = 30
# Terms are not weighted by rarity here: a later session would then change how the earlier ones were merged.
_MIN_SHARED, _OF_SHORTER, _OF_LONGER = 3, 0.7, 0.4
_SAYS_IT_IS_OPEN = terms("defer deferred later postpone undecided decide need open question revisit todo")


class Thread(NamedTuple):
    line: JournalLine  # its latest trusted wording
    ids: list[str]  # of every mention, oldest first
    first_flagged: str
    last_raised: str
    age_days: int
    needs_review: bool  # nobody has raised or touched it for REVIEW_DAYS
    closed: bool


def threads(lines: list[JournalLine], today: date) -> list[Thread]:
    """Oldest first, as `lines` must be."""
    groups: list[list[JournalLine]] = []
    subjects: list[set[str]] = []
    users: dict[str, list[int]] = defaultdict(list)
    for line in (line for line in lines if line.raises):
        subject = terms(line.text) - _SAYS_IT_IS_OPEN
        shared = Counter(number for term in subject for number in users[term])
        alike = [number for number in shared if _same(subject, subjects[number])]
        if alike:
            groups[min(alike, key=lambda number: (-shared[number], number))].append(line)
            continue
        for term in subject:
            users[term].append(len(groups))
        groups.append([line])
        subjects.append(subject)
    return [_thread(group, today) for group in groups]


def _same(one: set[str], other: set[str]) -> bool:
    """A false merge hides an open item, so two that each name something of their own must share more."""
    shared, (shorter, longer) = len(one & other), sorted((len(one), len(other)))
    needed = _MIN_SHARED if shared == shorter else _MIN_SHARED + 2
    return one == other or shared >= max(needed, _OF_SHORTER * shorter, _OF_LONGER * longer)


def _thread(mentions: list[JournalLine], today: date) -> Thread:
    line = ([each for each in mentions if each.trusted] or mentions)[-1]
    first, last = mentions[0].day, max(max(each.time, each.touched) for each in mentions)[:10]
    # Raising it again after an answer opens it again, and only finishing a task closes one.
    closed = line.replaced and all(each.replaced for each in mentions if each.kind == "task" and each.trusted)
    return Thread(
        line=line,
        ids=[each.id for each in mentions],
        first_flagged=first,
        last_raised=last,
        age_days=max((today - date.fromisoformat(first)).days, 0),
        needs_review=not closed and (today - date.fromisoformat(last)).days >= REVIEW_DAYS,
        closed=closed,
    )
