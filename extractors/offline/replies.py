"""What was said back to a sentence, and what a short reply answered."""

from bisect import bisect

from extractors.offline.conversation import Conversation
from extractors.offline.pasted import is_typed
from extractors.offline.sentences import Sentence
from extractors.offline.structure import stance

RELATED = 0.15  # the likeness from which a sentence speaks of the same thing
SAME_MATTER = 0.3
SHORT_TERMS = 8
_SECOND_THOUGHTS = {"concession", "dropped", "contrast"}


class Replies:
    def __init__(self, conversation: Conversation) -> None:
        self.conversation = conversation
        turns = conversation.turns
        self._spoken = [n for n in conversation.by_turn if turns[n].role in ("user", "agent", "plan")]
        self._spoken = [n for n in self._spoken if not turns[n].file and not turns[n].abandoned]

    def to(self, sentence: Sentence) -> list[Sentence]:
        """The other side's reply."""
        return self._agents(sentence) if sentence.turn.role == "user" else self._users(sentence)

    def answered_by(self, sentence: Sentence) -> list[Sentence]:
        """The agent's words that a user's assent or objection needs in order to mean anything."""
        turn = sentence.turn
        position = bisect(self._spoken, sentence.turn_number - 1)
        if turn.role != "user" or turn.asked or not position or stance(turn) not in ("assent", "objection"):
            return []
        offer = [one for one in self._whole(self._spoken[position - 1]) if one.turn.role != "user"]
        asked = [one for one in offer[-3:] if one.asks]
        return self._nearest(sentence, offer) or (asked[-1:] if len(sentence.terms) < SHORT_TERMS else [])

    def second_thoughts(self, sentence: Sentence) -> list[Sentence]:
        """The last later sentence that comes back to the matter to correct or change something."""
        conversation = self.conversation
        for number in reversed(self._after(sentence)):
            doubting = [
                one for one in self._whole(number) if _SECOND_THOUGHTS.intersection(conversation.cues[one.number])
            ]
            heard = [one for one in doubting if one.turn.role != "user" or is_typed(one)]
            if found := self._nearest(sentence, heard, SAME_MATTER):
                # The same sentence said again changes nothing.
                return [
                    one
                    for one in found
                    if not _SECOND_THOUGHTS.intersection(conversation.cues[sentence.number])
                    or conversation.likeness(sentence.terms, one.terms) < 2 * SAME_MATTER
                ]
        return []

    def _agents(self, sentence: Sentence) -> list[Sentence]:
        """From the last message that bears on it, since the first is often "let me look"."""
        messages: list[list[Sentence]] = []
        for number in self._after(sentence):
            if self.conversation.turns[number].role != "user":
                cues = self.conversation.cues
                messages += filter(None, [[one for one in self._whole(number) if "narration" not in cues[one.number]]])
            elif messages or (self.conversation.turns[number].via == "typed" and not sentence.asks):
                break
        if not messages:
            return []
        opening = messages[-1][:1] if sentence.asks else []
        for message in reversed(messages):
            if nearest := self._nearest(sentence, message):
                return opening + nearest
        return messages[-1][:1]

    def _users(self, sentence: Sentence) -> list[Sentence]:
        later = self._after(sentence)
        number = next((number for number in later if self.conversation.turns[number].role == "user"), None)
        if number is None:
            return []
        typed = list(filter(is_typed, self._whole(number)))
        nearest = self._nearest(sentence, typed)
        direct = number == later[0] or stance(self.conversation.turns[number]) == "objection"
        return (typed[:1] if direct else []) + nearest

    def _after(self, sentence: Sentence) -> list[int]:
        return self._spoken[bisect(self._spoken, sentence.turn_number) :]

    def _whole(self, number: int) -> list[Sentence]:
        return [one for one in self.conversation.by_turn[number] if one.whole and one.shape not in ("heading", "row")]

    def _nearest(self, sentence: Sentence, others: list[Sentence], least: float = RELATED) -> list[Sentence]:
        def likeness(other: Sentence) -> float:
            return self.conversation.likeness(sentence.terms, other.terms)

        best = max(others, key=likeness, default=None)
        return [best] if best and likeness(best) >= least else []
