"""The changes that the page can ask for. Each is made by the operation that its command uses."""

from typing import Literal

from pydantic import BaseModel, Field

from recovery.core.errors import RecoverError
from recovery.memory import write
from recovery.operations import linking, review

MOST_STEPS = 200


class Review(BaseModel):
    action: Literal["confirm", "dismiss"]
    id: str


class Correction(BaseModel):
    action: Literal["correct"]
    id: str
    statement: str = Field(max_length=10_000)
    why: str | None = Field(default=None, max_length=10_000)
    kind: str | None = None


class Linking(BaseModel):
    action: Literal["link"]
    id: str  # the later one
    relation: str
    earlier: str


class Change(BaseModel):
    """What one key did, to one thing or to a selection."""

    steps: list[Review | Correction | Linking] = Field(min_length=1, max_length=MOST_STEPS)


class Undo(BaseModel):
    lines: list[str] = Field(min_length=1)


def make(change: Change, project: str) -> dict[str, object]:
    """Take each step that can be taken. Gives how many were `done`, the log's `lines` to undo, and the others' `problems`."""
    problems = []
    with write.collecting() as lines:
        for step in change.steps:
            try:
                _take(step, project)
            except RecoverError as error:
                problems.append(str(error))
    return {"done": len(change.steps) - len(problems), "lines": [line.id for line in lines], "problems": problems}


def _take(step: Review | Correction | Linking, project: str) -> None:
    if isinstance(step, Linking):
        linking.link(step.id, step.relation, step.earlier, project=project)
    elif isinstance(step, Correction):
        review.correct(step.id, step.statement, why=step.why, kind=step.kind)
    elif step.action == "confirm":
        review.confirm(step.id)
    else:
        review.dismiss(step.id)
