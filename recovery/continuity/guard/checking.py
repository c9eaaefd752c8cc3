"""Check a proposal or the working diff against what stands: by its wording, or by a model's judgment."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple

from recovery.continuity.guard.conflicts import Conflict, conflicts, conflicts_in
from recovery.continuity.guard.diff import AddedLine, changed_lines
from recovery.continuity.guard.in_force import InForce
from recovery.continuity.guard.parts import Part, parts_of_diff, parts_of_proposal
from recovery.continuity.guard.rules import Rule
from recovery.continuity.guard.wording import keywords
from recovery.core.errors import GitError, UsageError
from recovery.core.redaction import redact
from recovery.memory.positions import Position
from recovery.memory.projects.identity import project_key
from recovery.memory.standing import standing

if TYPE_CHECKING:
    from recovery.continuity.guard.nearest import Near
    from recovery.stages.model.stage import ModelStage

MOST_CHARS = 200_000  # that are compared by meaning, or sent to a model
POINTS_A_CHECK, POINTS_A_PART = 80, 10  # that a model sees, at the least
MOST_RELATED, RELATED = 20, 0.35
MOST_TO_JUDGE = 50


class Checked(NamedTuple):
    conflicts: list[Conflict]
    rules: int
    lines: int | None  # that were added; None for a proposal
    related: Sequence[Conflict] = ()  # near in meaning and judged by nobody, nearest first
    judged_by: str | None = None  # the model
    reasons: Mapping[str, str] = MappingProxyType({})  # the model's, by the id of the rule
    unread: int = 0  # sessions that no model has read, whose rules are not known
    notes: Sequence[str] = ()
    problems: Sequence[str] = ()  # with any, an empty `conflicts` shows nothing
    damage: Sequence[str] = ()  # of the store, which may have held more rules

    @property
    def complete(self) -> bool:
        return not self.problems and not self.damage


def check(
    text: str | None = None,
    *,
    staged: bool = False,
    project: Path | None = None,
    stage: "ModelStage | None" = None,
    to_judge: bool = False,
) -> Checked:
    """Check a proposal, or else the uncommitted changes, against the standing rules of the project in a folder.

    The model of `stage` judges, if one is given. Raises `PendingError` when someone else is to answer for it.
    A caller that is itself a model asks for points `to_judge`: `related` then holds more, however far off.
    """
    if text is not None and staged:
        raise UsageError("A proposal and --staged are two things to check. Give one of them.")
    if text is not None and not text.strip():
        raise UsageError("The proposal is empty. Give its text, or leave it out to check the working diff.")
    folder = project or Path.cwd()
    changed = changed_lines(folder, staged=staged) if text is None else []
    added = [line for line in changed if not line.removed]
    memory = standing(project_key(folder))
    # Nothing says when a later commit undid an earlier one, so a model is given none as a ground for failing.
    in_force = InForce(memory, commits=not stage)
    if stage and memory.repository_problem:
        raise GitError(memory.repository_problem)
    notes = [memory.behind] if memory.behind else []
    checked = Checked(
        [], in_force.count, len(added) if text is None else None, unread=memory.unread_count(), notes=notes
    )
    checked = checked._replace(damage=memory.damage())
    if not in_force.count or not (parts := parts_of_diff(changed) if text is None else parts_of_proposal(text)):
        return checked

    matches, positions = _in_wording(text, added, in_force)
    compared = _within_limit(parts)
    if len(compared) < len(parts):
        if stage:
            raise UsageError(
                f"That is over the {MOST_CHARS:,} characters that a model is given to judge. "
                "Stage a part of it and use --staged, or use --model offline."
            )
        notes.append(f"Only the first {MOST_CHARS:,} characters were searched for related points.")

    from recovery.continuity.guard.nearest import nearest  # this loads numpy
    from recovery.search.embedding import load_embedder

    near = nearest(compared, in_force)
    if not load_embedder()[0]:
        notes.append("The embedding model could not be loaded, so the nearest points were found by their words alone.")
    if stage:
        from recovery.continuity.guard.judging import judge

        judged = judge(parts, _candidates(parts, near, matches, positions), in_force.rules, stage)
        checked = checked._replace(judged_by=stage.model.spec, reasons=judged.reasons, problems=judged.problems)
        if not judged.problems:
            return checked._replace(conflicts=judged.conflicts)
        matches = judged.conflicts + [match for match in matches if match.rule.id not in judged.reasons]
    matched = {match.rule.id for match in matches}
    unmatched = {key: rule for key, rule in in_force.rules.items() if key not in matched}
    most, least = (MOST_TO_JUDGE, -1.0) if to_judge else (MOST_RELATED, RELATED)
    return checked._replace(conflicts=matches, related=_related(compared, near, unmatched, least)[:most])


def _in_wording(text: str | None, added: list[AddedLine], in_force: InForce) -> tuple[list[Conflict], list[Position]]:
    """The conflicts that the wording of a proposal, or else of the added lines, shows; and the points that they are with."""
    argued = in_force.argued(keywords(text or "\n".join(line.text for line in added)))
    found = conflicts_in(added, *argued) if text is None else conflicts(text, *argued)
    positions = in_force.read(match.rule.id for match in found)
    # A rule may have been forgotten in the meantime.
    read = ((in_force.rules.get(match.rule.id), match) for match in found)
    return [match._replace(rule=rule, text=redact(match.text)) for rule, match in read if rule], positions


def _within_limit(parts: list[Part]) -> list[Part]:
    room = MOST_CHARS
    return [part for part in parts if (room := room - len(part.text)) >= 0]


def _candidates(
    parts: list[Part], near: list[list["Near"]], matches: list[Conflict], positions: list[Position]
) -> list[list[Position]]:
    """For each part, the rules that its file matches in wording, and then the nearest."""
    most, by_id = max(POINTS_A_PART, 2 * POINTS_A_CHECK // (len(parts) + 1)), {each.id: each for each in positions}
    found = []
    for part, own in zip(parts, near, strict=True):
        matched = (by_id[match.rule.id] for match in matches if match.file == part.file)
        found.append(list(dict.fromkeys([*matched, *(each.position for each in own[:most])])))
    return found


def _related(parts: list[Part], near: list[list["Near"]], rules: Mapping[str, Rule], least: float) -> list[Conflict]:
    """Each of these rules that is near enough, with the part that it is nearest to."""
    pairs = [(each, part) for part, own in zip(parts, near, strict=True) for each in own if each.score >= least]
    found: dict[str, Conflict] = {}
    for each, part in sorted(pairs, key=lambda pair: -pair[0].score):
        if rule := rules.get(each.position.id):
            first = part.lines[0]
            found.setdefault(rule.id, Conflict(rule, part.text, first.file, first.number, first.removed))
    return list(found.values())
