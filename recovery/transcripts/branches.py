"""Finding rewound turns in a transcript whose records name their parents."""

from array import array

from extractors.turns import Turn


class Branches:
    """Only prompts that share a parent are a rewind: parallel tool calls and progress records fork too.

    A node is a record that gave turns. Nodes are numbers in flat arrays, because a giant session has millions.
    """

    def __init__(self) -> None:
        self._parents = array("L", [0])  # always an earlier node, so no walk can loop
        self._ends = array("L", [0])  # where each node's turns end in `_turns`
        self._turns: list[Turn] = []
        self._prompts: set[int] = set()
        self._index: dict[int, int] = {}  # by the hash of a record's key

    def add(self, key: str, parent_key: str, turns: list[Turn]) -> None:
        # An unknown parent is a gap, which file order bridges.
        node = parent = self._index.get(hash(parent_key), len(self._parents) - 1)
        if turns:
            node = len(self._parents)
            self._turns += turns
            self._parents.append(parent)
            self._ends.append(len(self._turns))
            if any(turn.role == "user" and turn.via in ("typed", "queued") for turn in turns):
                self._prompts.add(node)
        if key:
            self._index[hash(key)] = node

    def repeat(self, key: str) -> None:
        """A record was written again: what hangs off the copy goes on from here."""
        self._index[hash(key)] = len(self._parents) - 1

    def mark_abandoned(self) -> None:
        last_prompt = {self._parents[node]: node for node in sorted(self._prompts)}
        node = len(self._parents) - 1
        while node:  # the live chain wins over file order
            if node in self._prompts:
                last_prompt[self._parents[node]] = node
            node = self._parents[node]
        abandoned = set()
        for node, parent in enumerate(self._parents):
            if parent in abandoned or (node in self._prompts and last_prompt[parent] != node):
                abandoned.add(node)
                for turn in self._turns[self._ends[node - 1] : self._ends[node]]:
                    turn.abandoned = True
