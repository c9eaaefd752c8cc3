"""Ask of each item whether the workspace already knows it."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import orjson

from extractors.offline.learned import probability
from extractors.schema import Item, WorkspaceCheck
from recovery.workspace.contrast import opposed
from recovery.workspace.index import NoteIndex
from recovery.workspace.match import Match, Matcher
from recovery.workspace.verbatim import find_verbatim

__all__ = ["NoteIndex", "check_item"]

RECORDED_CHANCE = 0.56


@dataclass(frozen=True)
class RecordModel:
    """A logistic regression on a match's measures. `training/workspace.py` fits it."""

    bias: float
    weights: dict[str, float]

    def chance(self, match: Match) -> float:
        if not match.has_both:
            return 0.0
        return probability(self.bias + sum(weight * match.measures[name] for name, weight in self.weights.items()))


@cache
def shipped() -> RecordModel:
    return RecordModel(**orjson.loads(files("recovery.workspace").joinpath("weights.json").read_bytes()))


def check_item(item: Item, index: NoteIndex) -> WorkspaceCheck:
    """A record needs the point, in any of the ways that the session put it, and its reason in the same place."""
    if notes := find_verbatim(item, index):
        return WorkspaceCheck(status="recorded", where=notes[0].where, passage=Match(notes[:3], {}).text)
    model, conflict = shipped(), None
    matcher = Matcher(item, index)
    matches = sorted(matcher.matches(), key=model.chance, reverse=True)
    agreeing = []
    for match in matches:
        chance, where = model.chance(match), match.notes[0].where
        if chance < RECORDED_CHANCE and not matcher.shows_outcome(match):
            continue
        if opposed(item.statement, match.text):
            conflict = conflict or where
        elif chance >= RECORDED_CHANCE:
            doubt = round(1 - chance, 3)
            return WorkspaceCheck(status="recorded", where=where, passage=match.text, conflict=conflict, doubt=doubt)
        else:
            agreeing.append(match)
    if not agreeing:
        return WorkspaceCheck(status="absent", conflict=conflict)
    outcome = agreeing[0]
    return WorkspaceCheck(status="outcome_only", where=outcome.notes[0].where, passage=outcome.text, conflict=conflict)
