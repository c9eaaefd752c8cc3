"""The clauses and sentences that could be a point's reason. A learned model picks one, or none."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from extractors.offline.conversation import Conversation
from extractors.offline.cues import cues
from extractors.offline.sentences import Sentence
from extractors.offline.structure import bucket
from extractors.offline.wording import phrases, words
from extractors.terms import terms

MIN_NEW_TERMS = 2
MEMBERS = 4

_JOINT = re.compile(
    r"`[^`]*`|(?:,? (?:(?P<drop>because|since|parce que|car)|(?=(?P<keep>so that|to avoid|to prevent|otherwise|due to) ))"
    r"|(?P<so>(?:,| —|;) (?:so|which is why|therefore|hence|donc)|，(?:所以|因此))|(?P<mark> [—–-] |: |; |：|，因[为為]))\s*",
    re.IGNORECASE,
)
_OPENS_WITH_REASON = re.compile(r"(?:Since|Because|Given that) ((?:`[^`]*`|\([^)]*\)|[^,`(])+), ")


@dataclass(slots=True)
class Reason:
    text: str
    source: Sentence
    features: set[str]
    rest: str = ""  # what remains of the sentence without this clause


def candidates(conversation: Conversation, stated: Sentence, members: list[Sentence]) -> Iterator[Reason]:
    """Reasons for the point that `stated` puts best and `members` repeat."""
    others = [member for member in members if member is not stated][: MEMBERS - 1]
    sources = {stated: "stated", **dict.fromkeys(others, "member")}
    for anchor, name in list(sources.items()):
        for step in (1, -1, 2, -2, 3):
            if (other := conversation.beside(anchor, step)) and other.shape != "heading":
                sources.setdefault(other, f"{name}{step:+}:{min(abs(other.block - anchor.block), 2)}")
    topic = set().union(*(member.terms for member in members[:MEMBERS]))
    about = conversation.around(stated)[0]
    for source, relation in sources.items():
        for text, joint, rest in _clauses(source):
            found = terms(text) & source.terms
            known = terms(rest) if source is stated and rest else stated.terms
            # What follows a mere title is the statement itself.
            titled = source is stated and joint in (":", "—", "–", "-", "：", "cell") and len(known) < 4
            if len(found - known) >= MIN_NEW_TERMS and not titled and not text.endswith(("?", "？", ":")):
                own = [
                    f"joint:{joint}",
                    f"topic:{bucket(conversation.likeness(found, topic), 0.05, 0.15, 0.3, 0.5)}",
                    f"about:{bucket(conversation.likeness(found, about), 0.01, 0.08, 0.16, 0.3)}",
                    f"apart:{bucket(abs(source.turn_number - stated.turn_number), 1, 3, 10, 40)}",
                    f"repeats:{bucket(len(found & known) / len(found), 0.01, 0.2, 0.4, 0.6)}",
                    f"terms:{bucket(len(found), 3, 5, 8, 13, 20)}",
                    f"shape:{source.shape}",
                    f"role:{source.turn.role}:{stated.turn.role}",
                    *(f"cue:{cue}" for cue in cues(text)),
                ]
                where = [f"@{relation}", f"@{relation}:{joint}", *(f"@{relation[:7]}:{name}" for name in own)]
                context = (f"h:{word}" for word in words(f"{source.heading} {source.lead}")[:8])
                features = {*where, *(f"@{name}" for name in own), *phrases(words(text)), *context}
                yield Reason(text, source, features, rest)


def _clauses(sentence: Sentence) -> Iterator[tuple[str, str, str]]:
    """Each (clause, what joins it, the rest of the sentence)."""
    text = sentence.text
    if sentence.shape == "row":
        *first, last = (cell.strip() for cell in re.split(r"[|│]", text.strip("|│ ")))
        yield last, "cell", " | ".join(first)
        return
    yield text, "whole", ""
    if opening := _OPENS_WITH_REASON.match(text):
        yield opening[1], "opening", text[opening.end() :]
    for joint in [match for match in _JOINT.finditer(text) if match.lastgroup][:3]:
        head, tail = text[: joint.start()], text[joint.end() :]
        if head.count("(") != head.count(")"):
            continue
        if joint["so"]:
            yield head, "before_so", tail
            yield f"so {tail}" if joint["so"].endswith("so") else tail, "after_so", head
        else:
            yield tail, (joint["drop"] or joint["keep"] or joint["mark"]).strip().lower(), head
