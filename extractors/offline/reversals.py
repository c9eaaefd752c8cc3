"""Find where a conversation took back what it had said. Only the last word on a point counts."""

import re

from extractors.offline.conversation import Conversation
from extractors.offline.cues import normalise
from extractors.offline.sentences import Sentence
from extractors.turns import Turn

REACH = 400  # sentences
MIN_SHARED = 3
MIN_SHARE = 0.45  # of the earlier sentence's terms, or those around the later one, whichever has less to say

_TAKES_BACK = re.compile(
    r"\b(?:i was wrong|my (?:earlier|previous|first|initial|original) \w+ (?:was|is) (?:wrong|incorrect)|misdiagnos\w+"
    r"|red herring|(?:i'll|i've|i'm|i|let me|let's|please|can) (?:just )?(?:revert|undo|scrap|abandon|back out|roll back)\w*"
    r"|(?:wasn't|was not|isn't|is not) the (?:real |root |actual )?(?:cause|culprit)|did(?:n't| not) (?:help|work|fix)"
    r"|(?:undo|revert|scrap) (?:that|this)"
    r"|scratch that|changed my mind|on second thoughts?|i retract)\b|^(?:reverted|reverting|undid|undo|revert|scrap)\b"
    r"|我错了|我錯了|撤销|撤回|je me suis trompé"
)
_UNDO_THAT = re.compile(r"\b(?:undo|revert|scrap|scratch|roll back) (?:that|this|it)\b(?! \w+ (?:in|on|to|from)\b)")


def takes_back(sentence: Sentence) -> bool:
    return bool(_TAKES_BACK.search(normalise(sentence.text))) and not sentence.text.endswith("?")


class Reversals:
    def __init__(self, conversation: Conversation) -> None:
        self.conversation = conversation
        spoken = (one for one in conversation.sentences if one.turn.role in ("user", "agent") and one.shape == "prose")
        self.retractions = [one for one in spoken if not one.turn.abandoned and takes_back(one)]

    def of(self, sentence: Sentence) -> Sentence | None:
        """The later sentence that takes this one back."""
        if takes_back(sentence):
            return None
        later = [
            (self._share(sentence, one), one)
            for one in self.retractions
            if one.turn is not sentence.turn and 0 < one.number - sentence.number < REACH
        ]
        share, best = max(later, key=lambda pair: pair[0], default=(0.0, None))
        return best if share >= MIN_SHARE else None

    def _reply_before(self, retraction: Sentence) -> Turn | None:
        """The agent's message that a user's retraction answers."""
        if retraction.turn.role != "user":
            return None
        first = self.conversation.by_turn[retraction.turn_number][0]
        previous = self.conversation.sentences[first.number - 1].turn
        return previous if first.number and previous.role == "agent" else None

    def _share(self, sentence: Sentence, retraction: Sentence) -> float:
        if _UNDO_THAT.search(normalise(retraction.text)) and self._reply_before(retraction) is sentence.turn:
            return 1.0
        # "I was wrong" names nothing: its neighbours say what is meant.
        about, mass = self.conversation.around(retraction)
        shared = sentence.terms & about
        least = min(self.conversation.masses[sentence.number], mass)
        return self.conversation.mass(shared) / least if len(shared) >= MIN_SHARED else 0.0
