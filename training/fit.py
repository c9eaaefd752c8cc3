"""Fit each stage of the offline extractor on what the stage before it gives for sessions that it has not seen."""

from collections.abc import Callable, Iterator
from itertools import combinations
from typing import TypeVar, get_args

from extractors.offline import reasons
from extractors.offline.learned import Linear, Weights, probability
from extractors.offline.points import Point, Ranked, gather, pair_measures, point_measures
from extractors.offline.standing import Standing
from extractors.offline.wording import own_words
from extractors.schema import Kind
from extractors.terms import terms
from training.corpus import Label, Labelled
from training.learners import Example, fit_linear, fit_trees

Model = TypeVar("Model")
Examples = dict[Labelled, list[Example]]

FOLDS = 4
MINOR = 0.7  # what a minor label weighs against a core one


def fit(sessions: list[Labelled]) -> Weights:
    wording, unseen_wording = _crossed({s: _wording(s) for s in sessions}, lambda rows: fit_linear(rows, 0.025))
    measured = {session: _measure(session, unseen_wording[session]) for session in sessions}
    standing, unseen_standing = _crossed(
        {s: [_example(s, one.sentence, one.measures) for one in measured[s]] for s in sessions},
        lambda rows: fit_trees(rows, 120, 4, 0.06),
    )
    for session in sessions:
        for one in measured[session]:
            one.chance = probability(unseen_standing[session].logit(one.measures))
    same_point = fit_trees([row for s in sessions for row in _pairs(s, measured[s])], 50, 4, 0.15)
    points = {session: gather(session.conversation, measured[session], same_point) for session in sessions}
    return Weights(
        wording=wording,
        standing=standing,
        same_point=same_point,
        worth=fit_trees([row for s in sessions for row in _worth(s, points[s])], 120, 3, 0.04),
        clarity=fit_linear([row for s in sessions for row in _clarity(s)], 0.03),
        reason=fit_linear([row for s in sessions for row in _reasons(s, points[s])], 0.04),
        kinds={kind: fit_linear([row for s in sessions for row in _kinds(s, kind)], 0.2) for kind in get_args(Kind)},
    )


def _crossed(examples: Examples, learn: Callable[[list[Example]], Model]) -> tuple[Model, dict[Labelled, Model]]:
    """A model of all the examples, and for each session one that never saw it."""
    # Neighbours in this order share a repository, so a fold is mostly other projects, as a user's will be.
    ordered = sorted(examples, key=lambda session: session.name)
    unseen: dict[Labelled, Model] = {}
    for fold in range(FOLDS):
        held = ordered[fold * len(ordered) // FOLDS : (fold + 1) * len(ordered) // FOLDS]
        unseen |= dict.fromkeys(held, learn([row for s in ordered if s not in held for row in examples[s]]))
    return learn([row for rows in examples.values() for row in rows]), unseen


def _example(session: Labelled, sentence: object, features: object) -> Example:
    label = session.owner.get(sentence)
    weight = label.sentences[sentence] * (1.4 if label.core else 1.4 * MINOR) if label else 1.0
    return Example(features, label is not None, weight, session.repository)


def _wording(session: Labelled) -> list[Example]:
    return [_example(session, one, session.wordings[one.number]) for one in session.conversation.sentences]


def _measure(session: Labelled, wording: Linear) -> list[Ranked]:
    standing = Standing(session.conversation, [wording.logit(features) for features in session.wordings])
    return [Ranked(one, 0.0, standing.measures(one, rank)) for rank, one in enumerate(standing.candidates)]


def _pairs(session: Labelled, ranked: list[Ranked]) -> Iterator[Example]:
    for one, other in combinations(session.owner, 2):
        if measures := pair_measures(session.conversation, one, other):
            yield Example(measures, session.owner[one] is session.owner[other])


def _label_of(session: Labelled, point: Point) -> Label | None:
    return next((session.owner[one] for one in point.sentences[:3] if one in session.owner), None)


def _worth(session: Labelled, points: list[Point]) -> Iterator[Example]:
    found = set()
    for rank, point in enumerate(points):
        label = _label_of(session, point)
        new = label is not None and label not in found
        found.add(label)
        yield Example(point_measures(point, rank), new, MINOR if new and label and not label.core else 1.0)


def _clarity(session: Labelled) -> Iterator[Example]:
    """A sentence is clear when it says most of what the label's own statement says."""
    for sentence, label in session.owner.items():
        wanted = terms(label.stored["statement"])
        share = len(wanted & sentence.terms) / max(len(wanted), 1)
        clear = share + 0.15 * (label.sentences[sentence] == 1) >= 0.45
        yield Example(session.wordings[sentence.number], clear, 1.0, session.repository)


def _reasons(session: Labelled, points: list[Point]) -> Iterator[Example]:
    for point in points:
        stated = next((one for one in point.sentences[:3] if one in session.owner), None)
        if stated is not None:
            label = session.owner[stated]
            why = terms(label.stored["why"]) - terms(label.stored["statement"])
            for reason in reasons.candidates(session.conversation, stated, point.sentences):
                said = terms(reason.text)
                quoted = len(said & label.reason) >= max(2, 0.5 * len(said), 0.5 * len(label.reason))
                paraphrased = len(said & why) >= max(3, 0.3 * len(said))
                yield Example(reason.features, quoted or paraphrased, 1.0, session.repository)


def _kinds(session: Labelled, kind: str) -> Iterator[Example]:
    for sentence, label in session.owner.items():
        # Half of all labels are decisions; unweighted, the other kinds would hardly ever win.
        weight = label.sentences[sentence] * (0.55 if label.stored["kind"] == "decision" else 1)
        yield Example(
            own_words(session.conversation, sentence), label.stored["kind"] == kind, weight, session.repository
        )
