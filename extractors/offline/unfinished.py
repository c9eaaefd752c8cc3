"""Work that was handed to other agents and never came back. No sentence says so; the order of the turns does."""

from extractors.offline import evidence
from extractors.offline.conversation import Conversation
from extractors.offline.passages import Passage
from extractors.schema import Item

SCORE = 0.68


def awaited(conversation: Conversation) -> list[Item]:
    """An open question, when the session ends on a note that background agents have started."""
    started = False
    for turn in reversed(conversation.turns):
        if turn.tool and turn.tool.action == "delegate" and turn.tool.outcome == "ok" and not turn.tool.output:
            started |= bool(turn.tool.target)  # with no task, it only waits or closes
        elif turn.role not in ("agent", "thinking", "event") and not turn.file:
            break
    note = conversation.by_turn[max(conversation.by_turn)] if conversation.by_turn else []
    if not started or not note or note[0].turn.role != "agent":
        return []
    quoted = Passage(note[0], note[:2][-1])
    quotes = evidence.quote(conversation, note[:2])
    return [
        Item(kind="open_question", by="agent", statement=quoted.text, score=SCORE, evidence=quotes, said=[quoted.said])
    ]
