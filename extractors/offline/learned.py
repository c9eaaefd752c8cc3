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
    substance: Linear  # read alone, is it the sort of thing that is worth keeping?
    clarity: Linear  # would it make sense to someone who never saw the session?
    standing: Trees  # does it state a point, by how the rest of the conversation treats it?
    same_point: Trees  # do these two sentences make one point?
    worth: Trees  # would the next session want this group of sentences?
    kind_words: dict[str, Linear]  # what kind of point does a sentence sound like?
    kinds: dict[str, Trees]  # and what kind is the group?

    @classmethod
    def parse(cls, data: bytes) -> "Weights":
        return cls(**_models(orjson.loads(data)))


def _models(stored: dict[str, Any]) -> Any:
    if "trees" in stored:
        return Trees(**stored)
    return Linear(**stored) if "bias" in stored else {name: _models(inner) for name, inner in stored.items()}


@cache
def shipped() -> Weights:
    return Weights.parse(files("extractors.offline").joinpath("weights.json").read_bytes())
