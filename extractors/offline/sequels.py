"""What became of a remark. A report of trouble or a proposal, quoted alone, reads as if it still stood."""

import re
from bisect import bisect

from extractors.offline.conversation import Conversation
from extractors.offline.cues import normalise
from extractors.offline.passages import Passage
from extractors.offline.sentences import Sentence

SAME_SUBJECT = 0.25  # a likeness
SAME_WORK = 0.15  # enough between a remark and the work that it set off
MIN_SHARED = 3

_TROUBLE = re.compile(
    r"\b(?:root cause|culprit|caused by|(?:problem|issue|bug|gap|cause)s?(?: is| was| here|:)|(?:is|are) (?:\w+ )?"
    r"(?:failing|blocking|missing|broken|wrong|incorrect|never)|fails|still \w+s|(?:but|however,?) .*(?:\bnot|n't|never)"
    r"|(?:was|were) (?:\w+ )?(?:necessary|needed))(?!\w)|根因|问题在|問題在|問題是"
)
_PROPOSAL = re.compile(
    r"\b(?:consider|suggest\w*|recommend\w*|propos\w+|(?:we|i|you) (?:could|should|would)|i'd|options?"
    r"|(?:better|best|simplest|cleanest) (?:\w+ ){0,3}(?:approach|fix|way|solution)|(?:fix|solution) is to)\b|建议|建議"
)
_MENDED = re.compile(
    r"\b(?:fix(?:ed|es)?|done|now|no longer|instead|added|updated|changed|removed|replaced|resolved|improved|moved|switched)\b|已|修"
)


def reports_trouble(text: str) -> bool:
    return bool(_TROUBLE.search(normalise(text)))


def proposes(text: str) -> bool:
    return bool(_PROPOSAL.search(normalise(text)))


def tells_of_change(text: str) -> bool:
    return bool(_MENDED.search(normalise(text))) and not proposes(text)


class Sequels:
    def __init__(self, conversation: Conversation) -> None:
        self.conversation = conversation
        calls = ((number, turn.tool) for number, turn in enumerate(conversation.turns) if turn.tool)
        self._edits = [number for number, call in calls if call.action == "edit" and call.outcome != "rejected"]
        main = (one for one in conversation.sentences if not (one.turn.file or one.turn.abandoned))
        self._spoken = [one for one in main if one.turn.role in ("user", "agent")]
        told = [one for one in self._spoken if one.turn.role == "agent" and one.whole and not one.asks]
        self._diagnoses = [one for one in told if "cause" in conversation.cues[one.number]]
        self._changes = [one for one in told if self._is_outcome(one)]

    def is_passing(self, quoted: Passage) -> bool:
        """The agent reports trouble or proposes something, and the work went on."""
        first = quoted.first
        tentative = reports_trouble(quoted.text) or proposes(f"{first.heading} {first.lead} {quoted.text}")
        return first.turn.role == "agent" and tentative and self._next_edit(first) is not None

    def is_superseded(self, quoted: Passage) -> bool:
        """A diagnosis that another of the same subject followed, once it had been acted on."""
        edit = self._next_edit(quoted.first)
        if edit is None or quoted.first.turn.role != "agent" or not reports_trouble(quoted.text):
            return False
        about, _ = self.conversation.around(quoted.first)
        later = (self.conversation.around(one)[0] for one in self._diagnoses if one.turn_number > edit)
        return any(self._likeness(about, terms) >= SAME_WORK for terms in later)

    def last_word(self, quoted: Passage) -> Sentence | None:
        """The agent's last account of a change to the subject."""
        edit = self._next_edit(quoted.first)
        if edit is None:
            return None
        about = self._subject(quoted)
        later = [(self._likeness(about, one.terms), one) for one in self._changes if one.turn_number > edit]
        found = [(like, one) for like, one in later if like >= SAME_SUBJECT]
        if not found and self.is_passing(quoted):
            found = [(like, one) for like, one in later if like >= SAME_WORK and one.turn is later[0][1].turn]
        return max(found, key=lambda pair: (pair[1].turn_number, pair[0]))[1] if found else None

    def last_mention(self, quoted: Passage, shown: Sentence) -> int | None:
        """The line where the subject last came up, if that is after the last of what is `shown`."""
        about = self._subject(quoted)
        for one in reversed(self._spoken):
            if one.turn_number <= shown.turn_number:
                break
            if self._likeness(about, one.terms) >= SAME_WORK:
                return one.turn.line_at(one.start)
        return None

    def _is_outcome(self, sentence: Sentence) -> bool:
        """It is in a message that closes a piece of work, and says what is different now."""
        closes = "last_reply" in self.conversation.facts[sentence.turn_number]
        if not closes or sentence.shape in ("heading", "row") or "narration" in self.conversation.cues[sentence.number]:
            return False
        return tells_of_change(sentence.text)

    def _subject(self, quoted: Passage) -> set[str]:
        sentences = self.conversation.sentences[quoted.first.number : quoted.last.number + 1]
        return {term for one in sentences for term in one.terms}

    def _likeness(self, left: set[str], right: set[str]) -> float:
        return self.conversation.likeness(left, right) if len(left & right) >= MIN_SHARED else 0.0

    def _next_edit(self, sentence: Sentence) -> int | None:
        position = bisect(self._edits, sentence.turn_number)
        return self._edits[position] if position < len(self._edits) else None
