"""Put a project's new points to a model, and log its links and its "no"s."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from extractors.llm import ModelError, PendingError, Request
from extractors.llm.linking import Compared, Described, link_request, links_in
from extractors.llm.model import ModelUnavailableError
from recovery.core.redaction import redactor
from recovery.memory import events, write
from recovery.memory.positions import Position
from recovery.memory.standing import standing
from recovery.stages.model.answers import LINKS
from recovery.stages.model.stage import ModelStage

if TYPE_CHECKING:
    from recovery.stages.link.pairs import Comparison

MOST_CHARS = 40_000  # of points in a request: beyond it, a model starts to overlook pairs


@dataclass(slots=True)
class Linked:
    links: int = 0
    problems: list[str] = field(default_factory=list)


def link(project: str, model: ModelStage, sessions: Collection[str] | None = None) -> Linked:
    """Link the new points of these `sessions`, or of all. Raises `PendingError` with all the requests that await an answer.

    Nothing is logged while any does, so that the same requests are made again. What fails is left for the next run.
    """
    linked, waiting, answered = Linked(), list[Request](), []
    for comparison, request in _requests(project, model, sessions):
        try:
            found = links_in(model.ask_once(LINKS, request), comparison.pairs) if request else {}
        except PendingError as pending:
            waiting += pending.requests
        except ModelError as error:
            linked.problems.append(f"Not linked to earlier points: {model.model.spec}: {error}")
            if isinstance(error, ModelUnavailableError):
                break
        else:
            answered.append((comparison, found))
    if waiting:
        raise PendingError(*waiting)
    if answered:
        with write.batch():
            linked.links = sum(_log(project, model.model.spec, *each) for each in answered)
    return linked


def unanswered(project: str, model: ModelStage, sessions: Collection[str] | None = None) -> list[Request]:
    """The requests that `link` would send now."""
    requests = (request for _, request in _requests(project, model, sessions) if request)
    return [request for request in requests if not model.has_answer(LINKS, request)]


def _requests(
    project: str, model: ModelStage, sessions: Collection[str] | None
) -> list[tuple["Comparison", Request | None]]:
    if not project:  # sessions with no project have nothing to do with each other
        return []
    from recovery.stages.link.pairs import comparisons  # this loads numpy

    redact = redactor()

    def described(point: Position) -> Described:
        kind = f"{point.kind}, put off" if point.deferred else point.kind
        return Described(point.time[:10], kind, *map(redact, (point.statement, point.why, point.before)))

    return [
        (each, link_request(list(map(described, each.points)), each.pairs) if each.pairs else None)
        for each in comparisons(standing(project), sessions, min(model.window // 2, MOST_CHARS))
    ]


def _log(project: str, by: str, comparison: "Comparison", found: dict[tuple[int, int], Compared]) -> int:
    """The links go first, so that a crash between the two only has some pairs asked about again."""
    points, count = comparison.points, 0
    for (later, earlier), answer in found.items():
        if relation := _possible(answer.relation, points[later], points[earlier]):
            sides = {"later": points[later].as_side(), "earlier": points[earlier].as_side()}
            write.append(events.LINK, project, {"relation": relation, "by": by, "why": answer.reasoning, **sides})
            count += 1
    others = defaultdict(list)
    for later, earlier in comparison.pairs:
        others[points[later].id].append(points[earlier].id)
        others[points[earlier].id].append(points[later].id)
    by_session: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for point in comparison.new:
        by_session[point.session][point.id] = others[point.id]
    for session, compared in by_session.items():
        write.append(events.COMPARED, project, {"session": session, "points": compared})
    return count


def _possible(relation: str, later: Position, earlier: Position) -> str:
    """The relation, as far as their kinds allow it; or nothing."""
    if relation == "repeats":
        return relation if (later.kind == "open_question") == (earlier.kind == "open_question") else ""
    if later.kind == "open_question" or later.kind == earlier.kind == "ruled_out":
        return ""
    if earlier.kind == "open_question":
        return "answers" if relation == "replaces" else relation
    return relation if relation == "replaces" or earlier.deferred else ""
