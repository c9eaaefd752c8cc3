"""List a project's links, and make one by hand."""

from os import PathLike

from recovery.core.errors import UsageError
from recovery.memory import events, write
from recovery.memory.link_log import RELATIONS, Link
from recovery.memory.lookup import project_of_link
from recovery.memory.projects.identity import key_of
from recovery.memory.standing import standing
from recovery.views.results.links import ShownLink


def link(later: str, relation: str, earlier: str, *, why: str = "", project: str | PathLike[str] = ".") -> Link:
    """Say that one point or entry `replaces`, `answers` or `repeats` another, or shows it `done`. `dismiss` undoes it.

    `later` and `earlier` are ids of this project's, or their starts. Raises `NotFoundError` for any other.
    """
    if relation not in RELATIONS:
        raise UsageError(f"There is no relation {relation!r}. Use one of {', '.join(RELATIONS)}.")
    key = key_of(project)
    memory = standing(key)
    if len(known := memory.positions_named({later, earlier})) < 2:  # whole ids spare a look at all the others
        known = {each.id: each for each in memory.every_position()}
    new, old = (
        known[events.whole_id(wanted, known, "point or entry", "recover search")] for wanted in (later, earlier)
    )
    if new is old:
        raise UsageError("A point cannot be linked to itself. Give the later one's id, and then the earlier one's.")
    fields = {"relation": relation, "by": "user", "why": why, "later": new.as_side(), "earlier": old.as_side()}
    line = write.append(events.LINK, key, fields)
    return next(each for each in standing(line.project).every_link() if each.id == line.id)


def shown(project: str, links: list[Link] | None = None) -> list[ShownLink]:
    """These links with their two sides; or all that are not dismissed, the open disputes first."""
    memory = standing(project)
    known = {each.id: each for each in memory.every_position()}
    if links is None:
        disputes = memory.disputes()
        open_ones = {link.id for link in disputes}
        links = disputes + [
            link for link in memory.every_link() if link.review != "dismissed" and link.id not in open_ones
        ]
    return [ShownLink(link, known[link.later], known[link.earlier]) for link in links]


def with_sides(found: Link) -> ShownLink:
    """A link of any project, ready to be shown."""
    return shown(project_of_link(found.id), [found])[0]
