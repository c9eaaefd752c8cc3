"""Changes of mind, as the journal and the pages tell them."""

from collections import defaultdict
from typing import NamedTuple

from recovery.memory.points import Point
from recovery.memory.positions import Position
from recovery.memory.standing import Standing


class Changes(NamedTuple):
    replaced_by: dict[str, Position]  # by the id of what no longer holds
    replaces: dict[str, list[Position]]  # by the id of what took its place; oldest first

    def tell_of(self, point: Point) -> bool:
        """A choice that nobody argued over is worth telling when it ended another."""
        return not point["settled"] or point["id"] in self.replaces


def changes(memory: Standing) -> Changes:
    ways = memory.giving_way()
    if ways:
        memory.look_at_repository()
    positions = memory.positions_named({*ways, *(new for new, _ in ways.values())})
    found = Changes({}, defaultdict(list))
    for old in sorted(positions.values(), key=lambda each: (each.time, each.id)):
        new, relation = ways.get(old.id, ("", ""))
        if relation == "replaces" and new in positions:
            found.replaced_by[old.id] = positions[new]
            found.replaces[new].append(old)
            if (shown := ways.get(new)) and shown[1] == "repeats":
                found.replaces[shown[0]].append(old)
    return found._replace(replaces=dict(found.replaces))
