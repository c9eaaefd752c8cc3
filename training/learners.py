"""Fit the extractor's two kinds of model."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

import lightgbm
import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from extractors.offline.learned import Linear, Node, Trees

# A word counts only when several projects use it, so that no project's own vocabulary is learned or shipped.
MIN_REPOSITORIES = 3
MIN_WEIGHT = 0.01


class Example(NamedTuple):
    features: Any
    wanted: bool
    weight: float = 1.0
    repository: str = ""


def fit_linear(examples: list[Example], strength: float) -> Linear:
    used: defaultdict[str, set[str]] = defaultdict(set)
    for example in examples:
        used[example.repository] |= example.features
    vocabulary = sorted(
        name
        for name in set().union(*used.values())
        if name.startswith("@") or sum(name in names for names in used.values()) >= min(MIN_REPOSITORIES, len(used))
    )
    matrix = CountVectorizer(analyzer=list, vocabulary=vocabulary).transform(example.features for example in examples)
    model = LogisticRegression(C=strength, solver="liblinear", dual=True, intercept_scaling=5, random_state=0)
    model.fit(matrix, *_targets(examples))
    weights = {
        name: round(float(w), 3) for name, w in zip(vocabulary, model.coef_[0], strict=True) if abs(w) >= MIN_WEIGHT
    }
    return Linear(round(float(model.intercept_[0]), 3), weights)


def fit_trees(examples: list[Example], count: int, depth: int, rate: float) -> Trees:
    vectorizer = DictVectorizer(sparse=False)
    matrix = vectorizer.fit_transform(example.features for example in examples)
    settings = {
        "objective": "binary",
        "max_depth": depth,
        "learning_rate": rate,
        "bagging_fraction": 0.6,
        "bagging_freq": 1,
        "feature_fraction": 0.4,
        "min_data_in_leaf": 30,
        "lambda_l2": 5,
        "num_threads": 1,
        "verbosity": -1,
    }
    wanted, weights = _targets(examples)
    model = lightgbm.train(settings, lightgbm.Dataset(matrix, wanted, weight=weights), count)
    return Trees([_node(tree["tree_structure"], vectorizer.feature_names_) for tree in model.dump_model()["tree_info"]])


def _targets(examples: Iterable[Example]) -> tuple[Any, Any]:
    wanted, weights = zip(*((example.wanted, example.weight) for example in examples), strict=True)
    return np.array(wanted), np.array(weights)


def _node(node: dict[str, Any], names: list[str]) -> Node:
    if "leaf_value" in node:
        return round(float(node["leaf_value"]), 4)
    branches = _node(node["left_child"], names), _node(node["right_child"], names)
    return [names[node["split_feature"]], round(node["threshold"], 4), *branches]
