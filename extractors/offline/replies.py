"""What was said back to a sentence, and what a short reply answered."""

from bisect import bisect

from extractors.offline.conversation import Conversation
from extractors.offline.pasted import is_typed
from extractors.offline.sentences import Sentence
from extractors.offline.sequels import reports_trouble, tells_of_change
from extractors.offline.structure import stance

RELATED = 0.15  # the likeness from which a sentence speaks of the same thing
SAME_MATTER = 0.3
SHORT_TERMS = 8
MIN_SHARED = 2
SHORT_MESSAGE = 6  # sentences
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

    def is_echo(self, sentence: Sentence) -> bool:
        """The user repeats the agent's words, as one does to question them."""
        turn = sentence.turn
        if turn.role != "user" or turn.via == "answer" or len(sentence.terms) < 4:
            return False
        position = bisect(self._spoken, sentence.turn_number - 1)
        recent = (self.conversation.by_turn[number] for number in self._spoken[max(position - 4, 0) : position])
        words = sentence.text.strip("\"“”'. ")
        return any(one.turn.role != "user" and words in one.text for said in recent for one in said)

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
        # With no words in common, a message answers only by coming at once or by saying that the work is done.
        first = messages[-1][0]
        at_once = first.turn_number - sentence.turn_number <= 2
        return [first] if sentence.asks or at_once or tells_of_change(first.text) else []

    def _users(self, sentence: Sentence) -> list[Sentence]:
        later = self._after(sentence)
        number = next((number for number in later if self.conversation.turns[number].role == "user"), None)
        if number is None:
            return []
        said = self._whole(number)
        typed = [one for one in said if is_typed(one) and not self.is_echo(one)]
        attitude, direct = stance(self.conversation.turns[number]), number == later[0]
        if any(self.is_echo(one) and one.terms <= sentence.terms for one in said):
            return typed[:2]
        if attitude == "objection":
            nearest = self._nearest(sentence, typed)
            return typed[:1] + nearest if direct or nearest else []
        # A question or a report of trouble opens another matter, which would look unanswered here.
        remarks = [one for one in typed if "?" not in one.text and not reports_trouble(one.text)]
        nearest = self._nearest(sentence, remarks, RELATED if direct else SAME_MATTER)
        # A bare yes answers what the message asked, which in a long one may be something else.
        brief = len(self.conversation.by_turn[sentence.turn_number]) <= SHORT_MESSAGE
        agrees = direct and attitude == "assent" and (brief or sentence.asks or sentence.turn.role == "plan")
        return (typed[:1] if agrees else []) + nearest

    def _after(self, sentence: Sentence) -> list[int]:
        return self._spoken[bisect(self._spoken, sentence.turn_number) :]

    def _whole(self, number: int) -> list[Sentence]:
        return [one for one in self.conversation.by_turn[number] if one.whole and one.shape not in ("heading", "row")]

    def _nearest(self, sentence: Sentence, others: list[Sentence], least: float = RELATED) -> list[Sentence]:
        def likeness(other: Sentence) -> float:
            return self.conversation.likeness(sentence.terms, other.terms)

        best = max((one for one in others if len(one.terms & sentence.terms) >= MIN_SHARED), key=likeness, default=None)
        return [best] if best and likeness(best) >= least else []
