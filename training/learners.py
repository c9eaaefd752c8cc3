"""Fit the extractor's two kinds of model with scikit-learn."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from sklearn.ensemble import GradientBoostingClassifier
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
    vectorizer = DictVectorizer(sparse=False, dtype=np.float32)
    matrix = vectorizer.fit_transform(example.features for example in examples)
    model = GradientBoostingClassifier(
        n_estimators=count,
        max_depth=depth,
        learning_rate=rate,
        subsample=0.5,
        max_features=0.25,
        min_samples_leaf=25,
        random_state=0,
    ).fit(matrix, *_targets(examples))
    trees = [_node(estimator.tree_, 0, vectorizer.feature_names_, rate) for (estimator,) in model.estimators_]
    bias = model.decision_function(matrix[:1])[0] - Trees(0.0, trees).logit(examples[0].features)
    return Trees(round(float(bias), 3), trees)


def _targets(examples: Iterable[Example]) -> tuple[Any, Any]:
    wanted, weights = zip(*((example.wanted, example.weight) for example in examples), strict=True)
    return np.array(wanted), np.array(weights)


def _node(tree: Any, at: int, names: list[str], rate: float) -> Node:
    if tree.children_left[at] < 0:
        return round(float(tree.value[at][0][0]) * rate, 4)
    branches = (_node(tree, child[at], names, rate) for child in (tree.children_left, tree.children_right))
    return [names[tree.feature[at]], round(float(tree.threshold[at]), 4), *branches]
