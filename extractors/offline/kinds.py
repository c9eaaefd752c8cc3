"""Which kind of point a group of sentences makes: their words vote, and their place in the session has a say."""

from typing import cast

from extractors.offline.conversation import Conversation
from extractors.offline.learned import Linear, Weights, probability
from extractors.offline.points import Cluster, Ranked
from extractors.offline.wording import own_words
from extractors.schema import Kind


def kind_measures(
    conversation: Conversation, point: Cluster, best: Ranked, words: dict[str, Linear]
) -> dict[str, float]:
    voters = [best, *(member for member in point.members[:5] if member is not best)]
    features = [own_words(conversation, member.sentence) for member in voters]
    measures = {**best.measures, "members": len(point.members)}
    measures["last_said"] = max(member.measures["late"] for member in point.members)
    measures["fewest_edits_after"] = min(member.measures["edits_after"] for member in point.members)
    for kind, model in words.items():
        chances = [probability(model.logit(each)) for each in features]
        vote = sum(chance * member.chance for chance, member in zip(chances, voters, strict=True))
        measures[f"stated_{kind}"], measures[f"any_{kind}"] = chances[0], max(chances)
        measures[f"vote_{kind}"] = vote / sum(member.chance for member in voters)
    return measures


def classify(conversation: Conversation, point: Cluster, best: Ranked, weights: Weights) -> Kind:
    if declared := conversation.declared.get(best.sentence):
        return declared
    measures = kind_measures(conversation, point, best, weights.kind_words)
    chances = {kind: probability(model.logit(measures)) for kind, model in weights.kinds.items()}
    # A dead end is one side of a decision, so the two stand together against the other kinds.
    choice = "ruled_out" if chances["ruled_out"] * 2 > chances["decision"] else "decision"
    chances[choice] = chances.pop("decision") + chances.pop("ruled_out")
    return cast(Kind, max(chances, key=chances.__getitem__))
