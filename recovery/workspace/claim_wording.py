"""Sentences in which an agent reports, as a fact, that something passes or was done."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

_VERDICT = r"(?:pass(?:es|ed|ing)?|green|clean|succeed(?:s|ed)|successful)\b(?! (?:an?|the|it|to|up|through|`|\w+=))"
_LINK = r":?(?: (?:are|is|all|now|still|also|both|\(?\d+(?:/\d+)?\)?)){0,8} "
_CHECK = r"(?:tests?|test suite|build|lint(?:er|ing)?|type[- ]?checks?|formatting|fmt)"
_OTHERS = rf"(?:(?:,|, and| and) {_CHECK}){{0,8}}"
# The agent's own deed: "Committed…", "I've pushed…", "Changes are committed"; not "the committed checkpoints".
_DEED = (
    r"(?:^(?:done\W+)?(?:(?:all|everything|both|(?:all |the )?(?:changes|fix|work))(?: is| are| ha(?:s|ve) been)?(?: now)? )?"
    r"|\bI(?:'ve| have)? (?:also |just )?)(?:successfully )?"
)
_DONE = r"(?=\W*$|[.,:;!]| (?:and|as|in|to|on|with|the|all|it|both|everything|successfully|changes)\b| [`(—-])"
_WORDINGS = {
    kind: re.compile(pattern, re.IGNORECASE)
    for kind, pattern in {
        "test": rf"\b(?:tests|test suite){_OTHERS}{_LINK}(?=pass|green){_VERDICT}",
        "lint": rf"\blint(?:er|ing)?{_OTHERS}{_LINK}{_VERDICT}",
        "types": rf"\btype[- ]?check(?:s|ing)?{_OTHERS}{_LINK}{_VERDICT}",
        "build": rf"\bbuild{_OTHERS}{_LINK}{_VERDICT}|\b(?:builds|compiles) (?:cleanly|successfully)",
        "commit": rf"{_DEED}committed(?! to (?!`|main|master|the \S+ branch)){_DONE}",
        "push": rf"{_DEED}(?:committed and |force-)?pushed(?=\W*$|[.,:;!]| (?:to|successfully)\b| [(—-])",
        "file": rf"{_DEED}created:? (?:(?:the |a )?(?:new )?file:? )?`(?P<path>[\w./-]*\w\.[a-z]{{1,5}})`",
    }.items()
}
_DENIAL = re.compile(
    r"\b(?P<kind>test|lint|build|commit|push)s? (?:(?:is|are|was|still|actually|now) )*"
    r"(?:fail(?:s|ed|ing)?|rejected|(?:did|do|does)(?: not|n['’]t))\b",
    re.IGNORECASE,
)
_HINT = re.compile(r"pass|green|clean|succe|ommit|ush|reated|fail")
_NOT_SPOKEN = re.compile(r'```.*?(?:```|\Z)|^[ \t]*(?:>|\||- \[ \]).*?$|"[^"\n]*"|“[^“”\n]*”', re.DOTALL | re.MULTILINE)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")
_MARKER = re.compile(r"^(?:\d+[.)]|[^\w`])*")
# A plan, a condition, a negation, an exception, or a report about another time or place.
_HEDGE = re.compile(
    r"\?|n['’]t\b|\b(?:if|whether|once|when|until|unless|before|earlier|previously|originally|should|would|will|could"
    r"|might|may|must|needs?|ensur\w+|(?:make|making) sure|to (?:verify|confirm|check|see|make|get|keep)|expect\w*"
    r"|let me (?:verify|confirm|check|see|make)|not|never|no longer|none|only|except|but|other|remaining|fail\w*"
    r"|pre-?existing|unrelated|said|says|claim\w*|reported|CI|manual\w*|because|why)\b"
    r"|^(?:verify|confirm|check|run|keep|make|get)\b",
    re.IGNORECASE,
)
_INTENDED = re.compile(
    r"\b(?:plan|steps?|criteria|goals?|to-?do|expected|done when|should|will|would)\b", re.IGNORECASE
)


@dataclass(frozen=True)
class Said:
    kind: str  # a `Check.purpose`, or "file"
    sentence: str
    offset: int
    path: str = ""
    denied: bool = False  # the agent said the opposite, which withdraws an earlier claim


def claims_in(text: str) -> Iterator[Said]:
    from extractors.offline.sentences import plain  # this loads the offline reader, which opening a record does without

    if not _HINT.search(text):
        return
    spoken = _NOT_SPOKEN.sub(lambda quoted: re.sub(r"[^\n]", " ", quoted[0]), text)
    lead = ""
    for line in re.finditer(r"\S.*", spoken):
        words = plain(line[0])
        listed = bool(re.match(r"[^\w`]|\d+[.)]", words)) and words[0] != "#"
        if _HINT.search(words) and not (listed and _INTENDED.search(lead)):
            for sentence in _SENTENCE_END.split(_MARKER.sub("", words)):
                if denial := _DENIAL.search(sentence):
                    yield Said(denial["kind"].lower(), sentence, line.start(), denied=True)
                elif not _HEDGE.search(sentence):
                    for kind, wording in _WORDINGS.items():
                        if match := wording.search(sentence):
                            yield Said(kind, sentence, line.start(), match.groupdict().get("path", ""))
        if not listed:
            lead = words
