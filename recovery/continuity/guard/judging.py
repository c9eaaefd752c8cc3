"""Have a model judge a proposal or a diff against its nearest points."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from extractors.llm import ModelError, PendingError
from extractors.llm.judging import Guarded, judge_request, objections_in
from extractors.llm.model import ModelUnavailableError
from recovery.continuity.guard.conflicts import Conflict
from recovery.continuity.guard.parts import Part, as_text, locate
from recovery.continuity.guard.rules import Rule
from recovery.core.redaction import redactor
from recovery.core.text import clip
from recovery.memory.positions import Position
from recovery.stages.model.answers import CHECKS
from recovery.stages.model.stage import ModelStage

REQUEST_CHARS = 60_000  # of points and change together


@dataclass(slots=True)
class Judged:
    conflicts: list[Conflict] = field(default_factory=list)
    reasons: dict[str, str] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)


def judge(
    parts: Sequence[Part], candidates: Sequence[Sequence[Position]], rules: Mapping[str, Rule], stage: ModelStage
) -> Judged:
    """`candidates` has the points for each part. Raises `PendingError` with all the requests that await an answer."""
    judged, waiting, redact, spec = Judged(), [], redactor(), stage.model.spec
    for taken, points in _requests(parts, candidates, min(stage.window, REQUEST_CHARS)):
        guarded = [Guarded(*map(redact, _guarded(point))) for point in points]
        try:
            objections = objections_in(stage.ask_once(CHECKS, judge_request(guarded, as_text(taken))), len(points))
        except PendingError as pending:
            waiting += pending.requests
            continue
        except ModelError as error:
            judged.problems.append(f"Not judged: {spec}: {error}")
            if isinstance(error, ModelUnavailableError):
                break
            continue
        for objection in objections:
            rule = rules[points[objection.point - 1].id]
            if line := locate(objection.quote, taken):
                judged.conflicts.append(Conflict(rule, line.text, line.file, line.number, line.removed))
                judged.reasons.setdefault(rule.id, redact(objection.reasoning))
            else:
                judged.problems.append(
                    f'{spec} saw a conflict with "{clip(rule.statement, 200)}", '
                    "but quoted words that are not there. Judge that one yourself."
                )
    if waiting:
        raise PendingError(*waiting)
    judged.conflicts = list(dict.fromkeys(judged.conflicts))
    return judged


def _requests(
    parts: Sequence[Part], candidates: Sequence[Sequence[Position]], most_chars: int
) -> Iterator[tuple[list[Part], list[Position]]]:
    """As many parts in each as fit, with their points, oldest first."""
    taken: list[Part] = []
    points: set[Position] = set()
    for part, own in zip(parts, candidates, strict=True):
        if taken and len(as_text([*taken, part])) + sum(map(_size, points.union(own))) > most_chars:
            yield taken, _oldest_first(points)
            taken, points = [], set()
        taken.append(part)
        room = most_chars - len(as_text([part]))
        points.update(own[:1], (point for point in own if (room := room - _size(point)) >= 0))
    if taken:
        yield taken, _oldest_first(points)


def _oldest_first(points: set[Position]) -> list[Position]:
    return sorted(points, key=lambda point: (point.time, point.id))


def _size(point: Position) -> int:
    return len(_guarded(point).line())


def _guarded(point: Position) -> Guarded:
    by = "user" if point.is_users else "agent"
    return Guarded(point.time[:10], point.kind, by, point.statement, point.why, "; ".join(point.rejected), point.before)
