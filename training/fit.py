"""Fit each stage of the offline extractor on what the stage before it gives for sessions that it has not seen."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import combinations
from typing import TypeVar, get_args

from extractors.offline.items import Writer
from extractors.offline.kinds import kind_measures
from extractors.offline.learned import Trees, Weights, probability
from extractors.offline.points import Cluster, Ranked, gather, pair_measures, point_measures
from extractors.offline.standing import measure
from extractors.offline.wording import own_words
from extractors.schema import Item, Kind
from extractors.terms import terms
from training.corpus import Label, Labelled
from training.learners import Example, fit_linear, fit_trees

Model = TypeVar("Model")
Examples = dict[Labelled, list[Example]]

FOLDS = 4
MINOR = 0.7  # what a minor label weighs against a core one


def fit(sessions: list[Labelled]) -> Weights:
    wording, unseen_wording = _crossed({s: _wording(s) for s in sessions}, lambda rows: fit_linear(rows, 0.025))
    substance, unseen_substance = _crossed(
        {s: list(_substance(s)) for s in sessions}, lambda rows: fit_linear(rows, 0.05)
    )
    clarity, unseen_clarity = _crossed({s: list(_clarity(s)) for s in sessions}, lambda rows: fit_linear(rows, 0.05))
    measured = {
        s: [
            Ranked(sentence, 0.0, measures)
            for sentence, measures in measure(
                s.conversation, s.wordings, unseen_wording[s], unseen_substance[s], unseen_clarity[s]
            )
        ]
        for s in sessions
    }
    standing, unseen_standing = _crossed(
        {s: [_example(s, one.sentence, one.measures) for one in measured[s]] for s in sessions},
        lambda rows: fit_trees(rows, 150, 4, 0.05),
    )
    for session in sessions:
        for one in measured[session]:
            one.chance = probability(unseen_standing[session].logit(one.measures))
    same_point = fit_trees([row for s in sessions for row in _pairs(s, measured[s])], 50, 4, 0.15)
    points = {session: gather(session.conversation, measured[session], same_point) for session in sessions}
    kind_words = {
        kind: _crossed({s: list(_kind_words(s, kind)) for s in sessions}, lambda rows: fit_linear(rows, 0.15))
        for kind in get_args(Kind)
    }
    draft = Weights(
        wording=wording,
        substance=substance,
        clarity=clarity,
        standing=standing,
        same_point=same_point,
        kind_words={kind: model for kind, (model, _) in kind_words.items()},
        worth=Trees([]),
        kinds=dict.fromkeys(kind_words, Trees([])),
    )
    worth, kinds = [], []
    for session in sessions:
        writer = Writer(session.conversation, draft)
        words = {kind: unseen[session] for kind, (_, unseen) in kind_words.items()}
        for point, label, first in _matched(session, points[session], writer):
            rank = points[session].index(point)
            weight = (1.25 if label.core else 0.75) if label and first else 1.0
            worth.append(Example(point_measures(points[session], rank), first, weight))
            if label:
                kinds.append((kind_measures(session.conversation, point, writer.clearest(point), words), label))
    return replace(
        draft,
        worth=fit_trees(worth, 160, 3, 0.035),
        kinds={
            kind: fit_trees([Example(measures, label.stored["kind"] == kind) for measures, label in kinds], 80, 3, 0.05)
            for kind in kind_words
        },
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


def _pairs(session: Labelled, ranked: list[Ranked]) -> Iterator[Example]:
    for one, other in combinations(session.owner, 2):
        if measures := pair_measures(session.conversation, one, other):
            yield Example(measures, session.owner[one] is session.owner[other])
    # A likely sentence that no label quotes belongs to none, unless it is the next one or nearly the same.
    best = [one.sentence for one in sorted(ranked, key=lambda one: -one.chance)[:25]]
    for one, other in combinations(best, 2):
        if (one in session.owner) != (other in session.owner):
            measures = pair_measures(session.conversation, one, other)
            if measures and measures["likeness"] < 0.3 and measures["blocks_apart"]:
                yield Example(measures, False, 0.15)


def _matched(session: Labelled, points: list[Cluster], writer: Writer) -> Iterator[tuple[Cluster, Label | None, bool]]:
    """Each point, the label whose point it makes, and whether it is the first to do so."""
    found: set[Label] = set()
    for point in points:
        item = writer.write(point, 0.0)
        if item is None:
            continue
        label = min((label for label in session.labels if _makes(item, label)), key=found.__contains__, default=None)
        yield point, label, label is not None and label not in found
        found.add(label)


def _makes(item: Item, label: Label) -> bool:
    quoted = [terms(evidence["quote"]) for evidence in label.stored["evidence"]]
    about = terms(f"{label.stored['statement']} {label.stored['why']}").union(*quoted)
    ours = [terms(evidence.quote) for evidence in item.evidence]
    same_words = any(len(a & b) >= max(4, 0.7 * min(len(a), len(b))) for a in ours for b in quoted)
    said = set().union(*ours)
    alike = len(said & about) >= 0.42 * (len(said) * len(about)) ** 0.5
    return len(terms(item.statement) & about) >= 2 and (same_words or alike)


def _substance(session: Labelled) -> Iterator[Example]:
    for sentence, (kind, _) in session.judged.items():
        yield Example(session.wordings[sentence.number], kind is not None, 1.0, session.repository)


def _clarity(session: Labelled) -> Iterator[Example]:
    for sentence, (kind, clear) in session.judged.items():
        if kind:
            yield Example(session.wordings[sentence.number], clear, 1.0, session.repository)


def _kind_words(session: Labelled, kind: str) -> Iterator[Example]:
    for sentence, label in session.owner.items():
        weight = label.sentences[sentence]
        yield Example(
            own_words(session.conversation, sentence), label.stored["kind"] == kind, weight, session.repository
        )
    for sentence, (judged, _) in session.judged.items():
        if judged and sentence not in session.owner:
            yield Example(own_words(session.conversation, sentence), judged == kind, 0.5, session.repository)
