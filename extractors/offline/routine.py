"""Know a routine session by its reading: the best that it has is the agent's account of what it did.

The ranker scores a sentence against the rest of its session, so the summary of a small fix scores as high as a decision.
"""

from extractors.offline.conversation import Conversation
from extractors.offline.cues import cues
from extractors.schema import Item
from extractors.turns import Turn

ACCOUNT_SCORE = 0.1  # about one such session in twenty has a point that matters
_WEIGHS_UP = {"contrast", "choice", "dropped", "concession"}


def discounted(items: list[Item], conversation: Conversation) -> list[Item]:
    """The items, with a lone account of a change scored for what it is."""
    if len(items) != 1 or not _is_account(items[0], conversation):
        return items
    return [items[0].model_copy(update={"score": min(items[0].score, ACCOUNT_SCORE)})]


def doubts(items: list[Item], turns: list[Turn]) -> list[str]:
    """Work that needed a plan is seldom routine, whatever the ranker made of it."""
    if any(turn.role == "plan" for turn in turns) and all(item.score <= ACCOUNT_SCORE for item in items):
        return ["it has a plan, from which the offline reading picked nothing: try --model"]
    return []


def _is_account(item: Item, conversation: Conversation) -> bool:
    """The agent told the user of it, weighed nothing up, and spelled no point out."""
    if item.by != "agent" or item.kind != "decision" or _WEIGHS_UP.intersection(cues(item.statement)):
        return False
    told = any(turn.role == "agent" and item.statement in turn.text for turn in conversation.turns)
    return told and not any(one.quote in cited.quote for one in conversation.declared for cited in item.evidence)
