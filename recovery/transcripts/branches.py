"""Finding rewound turns in a transcript whose records name their parents."""

from dataclasses import dataclass

from extractors.turns import Turn


@dataclass(slots=True)
class _Node:
    parent: int  # always an earlier node, so no walk can loop
    turns: list[Turn]
    is_prompt: bool


class Branches:
    """Only prompts that share a parent are a rewind: parallel tool calls and progress records fork too."""

    def __init__(self) -> None:
        self._nodes = [_Node(0, [], False)]
        self._index: dict[str, int] = {}

    def add(self, key: str, parent_key: str, turns: list[Turn]) -> None:
        # An unknown parent is a gap, which file order bridges.
        parent = self._index.get(parent_key, len(self._nodes) - 1)
        if turns:
            is_prompt = any(turn.role == "user" and turn.via in ("typed", "queued") for turn in turns)
            self._nodes.append(_Node(parent, turns, is_prompt))
        if key:
            self._index[key] = len(self._nodes) - 1 if turns else parent

    def repeat(self, key: str) -> None:
        """A record was written again: what hangs off the copy goes on from here."""
        self._index[key] = len(self._nodes) - 1

    def mark_abandoned(self) -> None:
        live = {0}
        index = len(self._nodes) - 1
        while index:
            live.add(index)
            index = self._nodes[index].parent
        last_prompt = {node.parent: index for index, node in enumerate(self._nodes) if node.is_prompt}
        last_prompt |= {self._nodes[index].parent: index for index in live if self._nodes[index].is_prompt}
        abandoned = set()
        for index, node in enumerate(self._nodes):
            replaced = node.is_prompt and last_prompt[node.parent] != index
            if replaced or node.parent in abandoned:
                abandoned.add(index)
                for turn in node.turns:
                    turn.abandoned = True
