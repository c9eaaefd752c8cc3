"""The learned parts: small linear models and trees, stored as JSON. `training/` makes them."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import repeat
from typing import Any

import orjson

# A leaf's value, or [measure, threshold, branch when at most, branch when above].
Node = float | list[Any]


def probability(logit: float) -> float:
    return 1 / (1 + math.exp(-max(logit, -30)))


@dataclass(frozen=True)
class Linear:
    bias: float
    weights: dict[str, float]

    def logit(self, features: Iterable[str]) -> float:
        return self.bias + math.fsum(map(self.weights.get, features, repeat(0.0)))


@dataclass(frozen=True)
class Trees:
    trees: list[Node]

    def logit(self, measures: dict[str, float]) -> float:
        total = 0.0
        for node in self.trees:
            while isinstance(node, list):
                node = node[2] if measures.get(node[0], 0.0) <= node[1] else node[3]
            total += node
        return total


@dataclass(frozen=True)
class Weights:
    wording: Linear  # does this sentence state a point, by its words and place?
    standing: Trees  # and by how the rest of the conversation treats it?
    same_point: Trees  # do these two sentences make one point?
    worth: Trees  # would the next session want this group of sentences?
    clarity: Linear  # which sentence of a group states the point best?
    reason: Linear  # which clause gives its reason?
    kinds: dict[str, Linear]

    @classmethod
    def parse(cls, data: bytes) -> "Weights":
        stored = orjson.loads(data)
        kinds = {kind: Linear(**model) for kind, model in stored.pop("kinds").items()}
        models: dict[str, Any] = {
            name: Trees(**model) if "trees" in model else Linear(**model) for name, model in stored.items()
        }
        return cls(kinds=kinds, **models)


@cache
def shipped() -> Weights:
    return Weights.parse(files("extractors.offline").joinpath("weights.json").read_bytes())
