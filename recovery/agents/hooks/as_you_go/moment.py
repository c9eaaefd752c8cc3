"""Whether this is the moment to record: the agent asks nothing, and enough judgment is unread."""

import re
from collections.abc import Iterable

from extractors.turns import Turn

ENOUGH = 6  # see docs/figures.md
_MOST_IN_A_TURN = 3  # so that one long review or paste is not enough
_TURN_CHARS = 6000
_CLOSING_CHARS = 400

_FENCED = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s|[\n。！？]")
_JUDGING = re.compile(
    r"\b(?:because|instead|rather than|decid\w+|decision|chose|go(?:ing)? with|prefer|trade-?off|on purpose|by design"
    r"|revert\w*|ruled out|rejected|(?:won|didn|doesn)['’]t work|root cause|turn(?:s|ed) out|you['’]re right"
    r"|never|always|must|do not|don['’]?t|should(?:n['’]t| not)|from now on|out of scope|for now"
    r"|parce que|plutôt|au lieu|jamais|porque|en vez|nunca|weil|statt)\b"
    r"|因[为為]|而不是|改[为為用成]|[决決]定|不要|必[须須]|根本原因|代わり|ではなく|なぜなら",
    re.IGNORECASE,
)
_ASKING = re.compile(
    r"\?[*_`\"')]*(?:\s|\Z)|？|\b(?:please (?:confirm|choose|pick|provide|clarify|tell)"
    r"|(?:let me know|tell me) (?:which|what|how|whether)"
    r"|before I (?:can )?(?:proceed|continue|go on)|(?:waiting for|awaiting) your)\b",
    re.IGNORECASE,
)


def asks_something(reply: str) -> bool:
    """Whether a reply closes on a question, perhaps with its options listed after it."""
    lines = _FENCED.sub("", reply).strip().split("\n")
    while lines and re.match(r"\s*(?:[-*] |\**\w[.)]\** |$)", lines[-1]) and not _ASKING.search(lines[-1]):
        lines.pop()
    return bool(_ASKING.search("\n".join(lines)[-_CLOSING_CHARS:]))


def judgment_in(turns: Iterable[Turn]) -> int:
    """A rough count of the places where something was weighed, picked or forbidden."""
    return sum(_judgment(turn) for turn in turns if turn.role in ("user", "agent", "plan") and not turn.inherited)


def _judgment(turn: Turn) -> int:
    sentences = _SENTENCE_END.split(_FENCED.sub("", turn.text)[:_TURN_CHARS])
    picked = turn.via in ("answer", "rejection")
    return min(picked + sum(bool(_JUDGING.search(sentence)) for sentence in sentences), _MOST_IN_A_TURN)
