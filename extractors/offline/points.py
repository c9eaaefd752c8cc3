"""Gather the sentences that make one point, so that a point said three times is one item."""

import math
from dataclasses import dataclass, field

from extractors.offline.conversation import Conversation
from extractors.offline.learned import Trees, probability
from extractors.offline.sentences import Sentence

NEARBY = 8  # sentences
LEAST_SHARED = 0.12
MAX_POINTS = 20
POOL = 60  # the best sentences, from which points are made
SAME_POINT = 0.3


@dataclass(slots=True)
class Ranked:
    sentence: Sentence
    chance: float  # that it states a point
    measures: dict[str, float]


@dataclass(slots=True)
class Cluster:
    members: list[Ranked]  # the best first
    bonds: list[float] = field(default_factory=list)  # how surely each later member belongs
    nearest_better: float = 0.0  # how nearly it repeats a better point

    @property
    def sentences(self) -> list[Sentence]:
        return [member.sentence for member in self.members]


def pair_measures(conversation: Conversation, one: Sentence, other: Sentence) -> dict[str, float] | None:
    """None for a pair with too little in common to be worth asking about."""
    one, other = sorted((one, other), key=lambda sentence: sentence.number)
    apart = other.number - one.number
    shared = one.terms & other.terms
    mass = conversation.mass(shared)
    masses = conversation.masses[one.number], conversation.masses[other.number]
    if apart > NEARBY and mass < LEAST_SHARED * min(masses):
        return None
    (first, first_mass), (second, second_mass) = conversation.around(one), conversation.around(other)
    reaches = conversation.mass(one.terms & second) / masses[0], conversation.mass(other.terms & first) / masses[1]
    return {
        "likeness": mass / math.sqrt(masses[0] * masses[1]),
        "contained": mass / min(masses),
        "shared": mass,
        "rarest_shared": min((conversation.counts[term] for term in shared), default=999),
        "likeness_around": conversation.mass(first & second) / (math.sqrt(first_mass * second_mass) or 1),
        "reaches": max(reaches),
        "apart": apart,
        "turns_apart": other.turn_number - one.turn_number,
        "blocks_apart": other.block - one.block,
        "same_heading": one.turn is other.turn and one.heading == other.heading,
        "first_is_user": one.turn.role == "user",
        "second_is_user": other.turn.role == "user",
        "listed": (one.shape in ("bullet", "row")) + (other.shape in ("bullet", "row")),
        "first_is_heading": one.shape == "heading",
        "shortest": min(len(one.terms), len(other.terms)),
        "sentences": len(conversation.sentences),
    }


def gather(conversation: Conversation, ranked: list[Ranked], same_point: Trees) -> list[Cluster]:
    """Best first, each sentence joins the point whose best sentence it repeats, or starts its own."""
    points: list[Cluster] = []
    for candidate in sorted(ranked, key=lambda one: -one.chance)[:POOL]:
        bonds = [_bond(conversation, point.members[0].sentence, candidate.sentence, same_point) for point in points]
        bond = max(bonds, default=0.0)
        if bond >= SAME_POINT:
            point = points[bonds.index(bond)]
            point.members.append(candidate)
            point.bonds.append(bond)
        elif len(points) < MAX_POINTS:
            points.append(Cluster([candidate], nearest_better=bond))
    return points


def point_measures(points: list[Cluster], rank: int) -> dict[str, float]:
    point = points[rank]
    best, *others = point.members
    support = [member.chance * bond for member, bond in zip(others, point.bonds, strict=True)]
    roles = {sentence.turn.role for sentence in point.sentences}
    return {
        **best.measures,
        "chance": best.chance,
        "point_rank": rank,
        "density": sum(other.members[0].chance for other in points),
        "share": best.chance / points[0].members[0].chance,
        "mean_substance": sum(member.measures["substance"] for member in point.members[:3]) / len(point.members[:3]),
        "members": len(point.members),
        "support": sum(support),
        "best_support": max(support, default=0.0),
        "total": best.chance + sum(sorted(support)[-2:]),
        "turns": len({sentence.turn_number for sentence in point.sentences}),
        "nearest_better": point.nearest_better,
        "best_substance": max(member.measures["substance"] for member in point.members[:4]),
        "best_clarity": max(member.measures["clarity"] for member in point.members[:4]),
        "last_said": max(member.measures["late"] for member in point.members),
        **{f"said_by:{role}": 1 for role in roles},
    }


def _bond(conversation: Conversation, one: Sentence, other: Sentence, same_point: Trees) -> float:
    if one in conversation.choices and conversation.choices[one] is conversation.choices.get(other):
        return 1.0
    measures = pair_measures(conversation, one, other)
    return probability(same_point.logit(measures)) if measures else 0.0
