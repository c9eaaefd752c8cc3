"""The rules that stand in a project. Each is known in outline, and is read in full only when it is asked for."""

from collections.abc import Iterable, Set

from recovery.continuity.guard.conflicts import quotes_no_term
from recovery.continuity.guard.rules import Rule, rule_of_entry, rule_of_item, rule_of_stated
from recovery.memory.entries import RULES
from recovery.memory.positions import Position
from recovery.memory.rule_outlines import RuleOutline
from recovery.memory.standing import Standing


class InForce:
    """What the user logged or ratified, then the sessions' points, then what the repository states."""

    def __init__(self, memory: Standing, *, commits: bool) -> None:
        self._memory = memory
        current = (each for each in memory.every_stated() if not (each.superseded_by or each.withdrawn))
        stated = [each for each in current if each.kind in RULES and (commits or each.source != "commit")]
        self.stated = [Position.of_stated(each) for each in stated]
        self.stored: list[RuleOutline] = memory.rule_outlines()
        self.rules = {each.id: rule_of_stated(each) for each in stated}  # those that were read
        self.count = len(self.rules.keys() | {each.id for each in self.stored})

    def holding(self, asked: Set[str]) -> dict[str, set[str]]:
        """Which of these terms each stored point or entry has, by its id."""
        return {key: held for key, _, held in self._memory.holding(asked)}

    def argued(self, asked: Set[str]) -> tuple[list[Rule], int]:
        """Of the rules that can fail a text on wording, the words of those that may bear on these terms; and their total.

        A choice that nobody argued over, or prose cut from a file, is no ground for that.
        """
        shared, held = {each.id for each in self._memory.shared_points()}, self.holding(asked)
        stored = [each for each in self.stored if not each.settled or each.id in shared]
        bearing = (each for each in stored if each.id in held or quotes_no_term(each.statement))
        worded = [
            self.rules.get(each.id) or Rule(each.id, each.kind, each.statement, "", each.rejected) for each in bearing
        ]
        theirs = [self.rules[each.id] for each in self.stated if each.id in shared]
        return worded + theirs, len(stored) + len(theirs)

    def read(self, ids: Iterable[str]) -> list[Position]:
        """Those with these ids, in the usual order. From then on they are among the `rules`."""
        ids = set(ids)
        entries, points = self._memory.entries_named(ids)[::-1], self._memory.points_named(ids)
        self.rules = {each.id: each for each in (*map(rule_of_entry, entries), *map(rule_of_item, points))} | self.rules
        stated = (each for each in self.stated if each.id in ids)
        return [*map(Position.of_entry, entries), *map(Position.of_point, points), *stated]
