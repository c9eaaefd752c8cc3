"""What happened around each turn: failures, fixes, reverts, corrections and assent say what words alone do not."""

import re
from bisect import bisect
from dataclasses import dataclass, field

from extractors.offline.cues import ASSENT, OBJECTION, cues
from extractors.turns import Turn


@dataclass(slots=True)
class Exchange:
    """A user's message and all that the agent did about it."""

    request: Turn | None
    turns: list[int] = field(default_factory=list)


def bucket(value: float, *edges: float) -> int:
    return bisect(edges, value)


def surroundings(turns: list[Turn]) -> list[list[str]]:
    """For each turn, the names of the facts that hold of it."""
    facts: list[list[str]] = [[] for _ in turns]
    exchanges = _exchanges(turns)
    reverts = _reverts(turns)
    for number, exchange in enumerate(exchanges):
        reply = exchanges[number + 1].request if number + 1 < len(exchanges) else None
        shared = _exchange_facts(turns, exchange, reply, reverts)
        shared += [f"exchanges_left:{bucket(len(exchanges) - number - 1, 1, 2, 5)}", f"nth:{bucket(number, 1, 3)}"]
        said = [index for index in exchange.turns if turns[index].role == "agent"]
        for index in exchange.turns:
            if turns[index].role != "tool":
                facts[index] = shared + _turn_facts(turns, index)
        if said:
            facts[said[0]].append("first_reply")
            facts[said[-1]].append("last_reply")
    return facts


def stance(turn: Turn | None) -> str:
    if turn is None:
        return "none"
    if turn.via == "rejection" or OBJECTION.match(turn.text):
        return "objection"
    if turn.via == "answer" or ASSENT.match(turn.text):
        return "assent"
    return "question" if turn.text.rstrip().endswith(("?", "？")) else "other"


def _exchanges(turns: list[Turn]) -> list[Exchange]:
    exchanges: list[Exchange] = []
    for index, turn in enumerate(turns):
        if turn.role == "user" or not exchanges:
            exchanges.append(Exchange(turn if turn.role == "user" else None))
        exchanges[-1].turns.append(index)
    return exchanges


def _reverts(turns: list[Turn]) -> set[int]:
    """The calls that undo an earlier edit."""
    edits: set[tuple[str, str]] = set()
    found = set()
    for index, turn in enumerate(turns):
        if (call := turn.tool) and call.outcome != "failed":
            undone = call.before != call.after and (call.after, call.before) in edits
            if undone or re.search(r"\bgit (?:revert|restore|reset --hard|checkout (?:\S+ )?--)\s", call.target):
                found.add(index)
            edits.add((call.before, call.after))
    return found


def _exchange_facts(turns: list[Turn], exchange: Exchange, reply: Turn | None, reverts: set[int]) -> list[str]:
    calls = [call for index in exchange.turns if (call := turns[index].tool)]
    first = next((turns[index].text for index in exchange.turns if turns[index].role == "agent"), "")
    facts = [
        f"request:{stance(exchange.request)}",
        f"reply:{stance(reply)}",
        f"reply_length:{bucket(len(reply.text), 25, 120, 600) if reply else 'none'}",
        f"edits:{bucket(sum(call.action == 'edit' for call in calls), 1, 3, 10)}",
        f"calls:{bucket(len(calls), 1, 5, 25)}",
    ]
    if "concession" in cues(first[:200]):
        facts.append("conceded")
    if reverts.intersection(exchange.turns):
        facts.append("reverted")
    if any(call.outcome == "failed" for call in calls):
        facts.append("failures")
    return facts


def _turn_facts(turns: list[Turn], index: int) -> list[str]:
    turn = turns[index]
    facts = [f"length:{bucket(len(turn.text), 60, 200, 600, 1500, 4000)}", f"late:{5 * index // len(turns)}"]
    if turn.role == "user":
        facts.append(f"via:{turn.via}")
    if turn.abandoned:
        facts.append("abandoned")
    if turn.file:
        facts.append("subagent")
    facts += [f"after:{_happening(other)}" for other in _beside(turns, index, -1)]
    facts += [f"before:{_happening(other)}" for other in _beside(turns, index, 1)]
    return facts


def _beside(turns: list[Turn], index: int, step: int) -> list[Turn]:
    """The nearest turn on that side that is neither thinking nor a mere end of turn."""
    near = (turns[other] for other in range(index + step, index + 4 * step, step) if 0 <= other < len(turns))
    return [turn for turn in near if turn.role != "thinking" and turn.event != "turn_ended"][:1]


def _happening(turn: Turn) -> str:
    if call := turn.tool:
        return f"{call.action}_{call.outcome}" if call.outcome in ("failed", "rejected") else call.action
    return turn.event or turn.role
