"""Gathers the entries, and ranks them again by the next goal and by how the session ended."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from extractors.terms import terms
from recovery.views.markdown.handoff_entries.account import (
    done,
    finished_cleanly,
    gaps,
    lasting,
    next_steps,
    points,
    request,
    stop,
)
from recovery.views.markdown.handoff_entries.history import history
from recovery.views.markdown.handoff_entries.ranks import DETAIL, NEEDED
from recovery.views.markdown.packing import ONLY_IF_NEEDED, Offer

if TYPE_CHECKING:
    from recovery.store.report import Report


def offers(report: Report, goal: str) -> Iterator[Offer]:
    about = terms(goal)

    def wanted(text: str) -> bool:
        return bool(about) and len(about & terms(text)) >= min(2, (len(about) + 1) // 2)

    state, brief = report.state, finished_cleanly(report)
    parts = (
        *(gaps(report), request(state, wanted), stop(report, wanted), next_steps(report), lasting(state, wanted)),
        *(done(report), points(report), history(report, wanted)),
    )
    for offer in (offer for part in parts for offer in part):
        if offer.rank > NEEDED + 3 and wanted(offer.text):
            yield offer._replace(rank=NEEDED + offer.rank / 10)
        else:
            yield offer._replace(rank=ONLY_IF_NEEDED) if brief and offer.rank >= DETAIL else offer
