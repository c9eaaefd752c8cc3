"""Fit the weights that rank search results, and score them leaving one repository out at a time.

usage: python -m training.search ARCHIVE WEIGHTS, where WEIGHTS is the folder OUT/weights of training.held_out
"""

import argparse
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

import numpy as np
import orjson
from scipy.optimize import minimize
from scipy.special import softmax

from extractors.terms import terms
from recovery.search.answers import MAX_QUOTES, answers, result_of
from recovery.search.ranking import rank, worth_showing
from recovery.search.results import SearchResult
from recovery.search.signals import Signals, signals
from recovery.search.terms import Wanted
from training.search_pools import LIMIT, Pool, pools

SHIPPED = Path(__file__).parent.parent / "recovery/search/weights.json"
SESSION_LOSS = 0.3  # what missing the session costs, against missing the answer
SHRINKAGE = 0.1
MIN_WEIGHT = 0.1  # so that no signal counts against a row, and an item beats its own words
SAME_WORDS = 0.7


class Example(NamedTuple):
    pool: Pool
    wanted: Wanted
    signals: Any  # a row for each candidate
    targets: list[tuple[float, Any]]  # what it costs to rank other candidates above these


def example(pool: Pool) -> Example:
    wanted = pool.wanted
    own = np.array([each.row.session == pool.session for each in pool.candidates])
    right = np.array([answers_it(result_of(each.row, 0, wanted), pool) for each in pool.candidates])
    targets = [(cost, chosen) for cost, chosen in ((1.0, right), (SESSION_LOSS, own)) if chosen.any()]
    return Example(pool, wanted, np.array(signals(pool.candidates, pool.query, wanted), dtype=float), targets)


def answers_it(result: SearchResult, pool: Pool) -> bool:
    """Whether the result is from the right session, and quotes what the label quotes."""
    if result.session != pool.session:
        return False
    ours = [terms(evidence.quote) for evidence in result.evidence[:MAX_QUOTES]]
    theirs = [terms(evidence["quote"]) for evidence in pool.label["evidence"]]
    return any(len(a & b) >= SAME_WORDS * max(min(len(a), len(b)), 5) for a in ours for b in theirs)


def fit(examples: list[Example]) -> Signals:
    """A softmax over each question's candidates should put its mass on the right ones."""

    def loss(weights: Any) -> tuple[float, Any]:
        total, slope = SHRINKAGE * weights @ weights, 2 * SHRINKAGE * weights
        for each in examples:
            chances = softmax(each.signals @ weights)
            for cost, chosen in each.targets:
                mass = chances[chosen].sum()
                total -= cost * np.log(mass)
                slope += cost * (chances - chances * chosen / mass) @ each.signals
        return total, slope

    count = len(Signals._fields)
    best = minimize(loss, np.ones(count), jac=True, bounds=[(MIN_WEIGHT, None)] * count)
    return Signals(*best.x.round(2).tolist())


def marks(each: Example, weights: Signals) -> tuple[bool, bool]:
    """Whether the answer is among the results, and whether its session comes first."""
    pool = each.pool
    ranked, _ = worth_showing(rank(pool.candidates, pool.query, each.wanted, weights), each.wanted)
    results = answers(ranked, each.wanted, LIMIT)
    return any(answers_it(result, pool) for result in results), any(it.session == pool.session for it in results[:1])


def report(stores: dict[str, list[Example]]) -> None:
    everything = [each for examples in stores.values() for each in examples]
    unseen = {
        repository: fit([each for each in everything if each.pool.repository != repository])
        for repository in {each.pool.repository for each in everything}
    }
    for name, examples in stores.items():
        answer, session = zip(*(marks(each, unseen[each.pool.repository]) for each in examples), strict=True)
        print(f"{name}: of {len(examples)} questions, answer {mean(answer):.2f}, session first {mean(session):.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", type=Path)
    parser.add_argument("weights", type=Path)
    parser.add_argument("--out", type=Path, default=SHIPPED)
    arguments = parser.parse_args()
    stores = {name: list(map(example, its)) for name, its in pools(arguments.archive, arguments.weights).items()}
    report(stores)
    weights = fit([each for examples in stores.values() for each in examples])
    arguments.out.write_bytes(orjson.dumps(weights._asdict(), option=orjson.OPT_INDENT_2) + b"\n")


if __name__ == "__main__":
    main()
