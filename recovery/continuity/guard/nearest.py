"""The standing points that are nearest in meaning to each part of a proposal or a diff."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from recovery.continuity.guard.parts import Part
from recovery.memory.positions import Position
from recovery.search.nearness import Nearness

MOST = 80  # for a part


class Near(NamedTuple):
    position: Position
    score: float


def nearest(parts: Sequence[Part], positions: Sequence[Position]) -> list[list[Near]]:
    """For each part, nearest first. A relapse is often nearer to what a point turned down, or to the question it settled."""
    faces, owners = [], []
    for number, position in enumerate(positions):
        others = [text for text in (position.before, *position.rejected[:3], *position.questions[:2]) if text]
        faces += [position, *(position._replace(statement=text) for text in others)]
        owners += [number] * (1 + len(others))
    nearness, found = Nearness(faces), []
    for part in parts:
        scores = np.full(len(positions), -1.0)
        np.maximum.at(scores, owners, nearness.to_text(part.text, [part.file] if part.file else []).round(3))
        found.append([Near(positions[at], float(scores[at])) for at in np.argsort(-scores, kind="stable")[:MOST]])
    return found
