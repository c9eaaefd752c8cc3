"""Extraction with no model and no download: rank the sentences, group those that make one point, quote each."""

from collections.abc import Iterator

from extractors.offline import language, routine, unfinished
from extractors.offline.conversation import Conversation
from extractors.offline.items import Writer
from extractors.offline.learned import Weights, probability, shipped
from extractors.offline.points import Cluster, Ranked, gather, point_measures
from extractors.offline.rules import only_rules, rule_item, standing_rules
from extractors.offline.sentences import Sentence
from extractors.offline.standing import measure
from extractors.offline.wording import wording
from extractors.schema import Extraction, Item
from extractors.turns import Turn

MIN_SCORE = 0.25
MAX_ITEMS = 200
STRETCH_CHARS = 400_000
DECLARED_CHANCE = 0.5  # that a sentence in a declaring form is a real point, whatever the ranker thinks


def extract(turns: list[Turn], weights: Weights | None = None, min_score: float = MIN_SCORE) -> Extraction:
    weights = weights or shipped()
    rules = list(standing_rules(turns))
    found = list(map(rule_item, rules))
    for conversation in map(Conversation, _stretches(turns)):
        points, writer = _scored_points(conversation, weights), Writer(conversation, weights)
        likely = [(score, point) for score, point in points if score >= min_score]
        found += filter(
            None, (writer.write(rest, score) for score, point in likely if (rest := _without(rules, point)))
        )
    found += unfinished.awaited(conversation)
    items = routine.discounted(_best_of_each(found), conversation)
    return Extraction(extractor="offline", items=items, doubts=language.doubts(turns) + routine.doubts(items, turns))


def _stretches(turns: list[Turn]) -> Iterator[list[Turn]]:
    """A very long session is read a stretch at a time, so that memory stays flat and time linear."""
    start = size = 0
    for index, turn in enumerate(turns):
        if size > STRETCH_CHARS * (1 if turn.role == "user" else 2):
            yield turns[start:index]
            start, size = index, 0
        size += len(turn.text) + 20
    yield turns[start:]


def _without(rules: list[Sentence], point: Cluster) -> Cluster | None:
    """A rule is an excerpt of its own, and a group that is led by nothing but rules only repeats them."""
    others = [one for one in point.members if not only_rules(one.sentence, rules)]
    return Cluster(others) if others[:1] == point.members[:1] else None


def _best_of_each(found: list[Item]) -> list[Item]:
    best: dict[str, Item] = {}
    for item in sorted(found, key=lambda item: -item.score):
        best.setdefault(item.statement, item)
    return list(best.values())[:MAX_ITEMS]


def _scored_points(conversation: Conversation, weights: Weights) -> list[tuple[float, Cluster]]:
    wordings = [wording(conversation, sentence) for sentence in conversation.sentences]
    measured = measure(conversation, wordings, weights.wording, weights.substance, weights.clarity)
    ranked = [Ranked(one, probability(weights.standing.logit(measures)), measures) for one, measures in measured]
    points = gather(conversation, ranked, weights.same_point)
    scores = []
    for rank, point in enumerate(points):
        learned = probability(weights.worth.logit(point_measures(points, rank)))
        declared = any(sentence in conversation.declared for sentence in point.sentences[:3])
        scores.append(learned + DECLARED_CHANCE * declared * (1 - learned))
    return sorted(zip(scores, points, strict=True), key=lambda pair: -pair[0])
