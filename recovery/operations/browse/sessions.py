"""The project's sessions with their verdicts, one session with its handoff, and the brief."""

from collections import Counter
from pathlib import Path

from recovery.continuity.boot.brief import briefs
from recovery.core import labels
from recovery.core.errors import NotFoundError
from recovery.memory.outlines import has_words
from recovery.memory.standing import Standing
from recovery.operations.browse.paging import page_of, with_fates
from recovery.operations.show import handoff
from recovery.views import cards, words
from recovery.views.cards import Card
from recovery.views.markdown.brief import DEFAULT_BUDGET, render_enough
from recovery.views.markdown.handoff import render_handoff
from recovery.views.results.show import Handoff


def listing(memory: Standing, *, q: str = "", verdict: str = "", page: int = 1) -> Card:
    """A page of those that fit, latest first, and how many have each verdict. A session also fits if one of its points does."""
    by_point = {it.session for it in memory.outlines(q.split())} if q.strip() else set()
    matching = [
        it
        for it in memory.sessions()
        if it["id"] in by_point
        or has_words(
            q.split(), it["title"], it["goal"], it["agent"], it["branch"], it["id"], it["native_id"], it["ended"][:10]
        )
    ]
    shown, paging = page_of([it for it in matching if verdict in ("", it["verdict"])], page)
    return {"cards": list(map(cards.of_session, shown)), "counts": Counter(it["verdict"] for it in matching), **paging}


def session(memory: Standing, key: str, *, page: int = 1) -> Card:
    """Its verdict, state and handoff, and a page of its points followed by its excerpts."""
    if not isinstance(found := handoff(key), Handoff):
        raise NotFoundError(f"{key} is an imported doc, not a session. `recover show {key}` prints it.")
    report = found.record.report
    state, excerpts = report.state, (it for it in report.items if not it.trusted)
    shown, paging = page_of([*(it for it in report.points if it.trusted), *labels.in_order_said(excerpts)], page)
    facts = [
        ("Ending", words.ending(report.session)),
        ("Last asked", cards.title(state.wanted, "") if state.wanted else ""),
        ("In flight", state.step),
        *(("Still failing", blocker) for blocker in state.blockers),
        *(("Not verified", words.claim(claim)) for claim in state.unverified_claims),
        *(("Note", note) for note in (*report.problems, *report.doubts)),
    ]
    argued = {it.id for it in report.items}  # the verdict counts only these
    made = [cards.of_item(it, report.session.id) | {"settled": it.id not in argued} for it in shown]
    return {
        "id": report.session.id,
        "title": cards.title(report.session.title, state.goal),
        "verdict": report.verdict,
        "reason": report.reason,
        "facts": [(label, text) for label, text in facts if text],
        "handoff": render_handoff(report),
        "cards": with_fates(memory, made),
        **paging,
    }


def brief(folder: Path, *, budget: int = DEFAULT_BUDGET) -> Card:
    """What `recover boot` prints there."""
    return {"text": render_enough(briefs(folder), budget).text, "budget": budget}
