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
from recovery.memory.standing import Standing, standing
from recovery.stages.model.answers import LINKS
from recovery.stages.model.stage import ModelStage

if TYPE_CHECKING:
    from recovery.stages.link.pairs import Comparison

MOST_CHARS = 40_000  # of points in a request: beyond it, a model starts to overlook pairs
_SOURCES = {"commit": "commit message", "adr": "decision record", "instructions": "instruction file"}


@dataclass(slots=True)
class Linked:
    links: int = 0
    problems: list[str] = field(default_factory=list)


def link(project: str, model: ModelStage, sessions: Collection[str] | None = None) -> Linked:
    """Link the new points of these `sessions`, or of all. Raises `PendingError` with all the requests that await an answer.

    Nothing is logged while any does, so that the same requests are made again. What fails is left for the next run.
    """
    linked, waiting, answered, memory = Linked(), list[Request](), [], standing(project)
    requests = _requests(memory, model, sessions)
    linked.problems += filter(None, [memory.behind])
    for comparison, request in requests:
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
    requests = (request for _, request in _requests(standing(project), model, sessions) if request)
    return [request for request in requests if not model.has_answer(LINKS, request)]


def _requests(
    memory: Standing, model: ModelStage, sessions: Collection[str] | None
) -> list[tuple["Comparison", Request | None]]:
    if not memory.project:  # sessions with no project have nothing to do with each other
        return []
    from recovery.stages.link.pairs import REPOSITORY, comparisons  # this loads numpy
    from recovery.stages.link.repository_pairs import repository_comparisons

    redact = redactor()

    def described(point: Position) -> Described:
        kind = f"{point.kind}, put off" if point.deferred else _SOURCES.get(point.source, point.kind)
        return Described(point.time[:10], kind, *map(redact, (point.statement, point.why, point.before)))

    def request(each: "Comparison") -> Request:
        return link_request(list(map(described, each.points)), each.pairs, repository=each.among == REPOSITORY)

    size = min(model.window // 2, MOST_CHARS)
    due = (*comparisons(memory, sessions, size), *repository_comparisons(memory, sessions, size))
    return [(each, request(each) if each.pairs else None) for each in due]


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
        write.append(events.COMPARED, project, {"session": session, comparison.among: compared})
    return count


def _possible(relation: str, later: Position, earlier: Position) -> str:
    """The relation, as far as their kinds allow it; or nothing."""
    if relation == "repeats" and (later.from_repository or earlier.from_repository):
        return ""  # the point has its evidence and its author, and must not be left out for a statement
    if relation == "repeats":
        return relation if (later.kind == "open_question") == (earlier.kind == "open_question") else ""
    if later.kind == "open_question" or later.kind == earlier.kind == "ruled_out":
        return ""
    if earlier.kind == "open_question":
        return "answers" if relation == "replaces" else relation
    return relation if relation == "replaces" or earlier.deferred else ""
