"""Know a routine session by its reading: the best that it has is the agent's account of what it did.

The ranker scores a sentence against the rest of its session, so the summary of a small fix scores as high as a decision.
"""

import re
from itertools import takewhile

from extractors.offline.conversation import Conversation
from extractors.offline.cues import cues
from extractors.offline.structure import stance
from extractors.schema import Item
from extractors.turns import Turn

ACCOUNT_SCORE = 0.1  # about one such session in twenty has a point that matters
MAX_CHORES = 3  # messages from the user: with more, a request was usually discussed
_PREFERS = re.compile(r"(?i)\b(?:however|but|(?:i|we) (?:want|like))\b")
_OUTLASTS = {"reason", "rule", "choice", "dropped", "limit", "open", "hedge"}
_WEIGHS_UP = {"contrast", "choice", "dropped", "concession"}


def discounted(items: list[Item], conversation: Conversation) -> list[Item]:
    """The items, scored for what they are if they hold only a lone account of a change, or a few finished chores."""
    account = len(items) == 1 and _is_account(items[0], conversation)
    brief = sum(turn.role == "user" for turn in conversation.turns) <= MAX_CHORES
    if not account and not (brief and all(_is_chore(item, conversation) for item in items)):
        return items
    return [item.model_copy(update={"score": min(item.score, ACCOUNT_SCORE)}) for item in items]


def doubts(items: list[Item], turns: list[Turn]) -> list[str]:
    """Work that needed a plan is seldom routine, whatever the ranker made of it."""
    if any(turn.role == "plan" for turn in turns) and all(item.score <= ACCOUNT_SCORE for item in items):
        return ["it has a plan, from which the offline reading picked nothing: try --model"]
    return []


def _is_chore(item: Item, conversation: Conversation) -> bool:
    """The user asked for a change, with no reason, rule or objection, and the agent made it and reported back."""
    turns = conversation.turns
    asked = [number for number, turn in enumerate(turns) if turn.role == "user" and item.statement in turn.text]
    if item.by != "user" or item.kind != "decision" or not asked:
        return False
    request = turns[asked[-1]]
    if stance(request) != "other" or _OUTLASTS.intersection(cues(request.text)) or _PREFERS.search(request.text):
        return False
    work = list(takewhile(lambda turn: turn.role != "user", turns[asked[-1] + 1 :]))
    edits = [
        at for at, turn in enumerate(work) if turn.tool and (turn.tool.action, turn.tool.outcome) == ("edit", "ok")
    ]
    return bool(edits) and any(turn.role == "agent" for turn in work[edits[-1] :])


def _is_account(item: Item, conversation: Conversation) -> bool:
    """The agent told the user of it, weighed nothing up, and spelled no point out."""
    if item.by != "agent" or item.kind != "decision" or _WEIGHS_UP.intersection(cues(item.statement)):
        return False
    told = any(turn.role == "agent" and item.statement in turn.text for turn in conversation.turns)
    return told and not any(one.quote in cited.quote for one in conversation.declared for cited in item.evidence)
