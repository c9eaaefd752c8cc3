"""Which words of a sentence it asks for, and which it turns down. Rules and proposals are read the same way."""

import re
from typing import NamedTuple

from extractors.terms import terms

# Words that any request holds, so that sharing them shows nothing.
_FILLER = terms("""
use used using add added make made keep kept stay stays must never always need needs want please try put set run runs
new back go goes take takes give longer way thing every anywhere right well sure first two work works code
""")

_OPTION = r"(?:[^.,;:()—!?\n]|[.:!?](?=[\w/])|\(\)|(?<=\d),(?=\d)){1,160}"
_END_OF_OPTION = re.compile(
    r"\s(?:because|since|so|but|unless|until|although|while|instead|rather|in favou?r of|and (?:then|just|use|let|keep))\b"
)
_REASON = re.compile(r",? (?:because|since|so that|although|even though) |, so (?=[^,;]*\bnot (?:mean|prove|imply) )")
_PASTED = re.compile(
    r"\w:\d+:|\d:\d\d:\d\d|^(?:[=-]{3}|[✓✗✔⏺⎿│$>]|(?:ERROR|Error|WARN\w*|INFO|DEBUG|FAIL)\b)|\w=\S{0,200}+ \w+="
)
_INQUIRY = re.compile(
    r"^\W*(?:(?:why|how|what|where|which|who)\b(?! (?:about|if|not|don))|(?:is|are|was|were|does|did)\b.*\?"
    r"|(?:(?:can|could) you |please )?(?:explain|review|describe|summari[sz]e)\b)",
    re.IGNORECASE,
)
_DENIAL = (
    r"instead of|rather than|in place of|no longer|no need (?:for|to)|never|cannot|(?<![\w-])(?:not|no)(?![\w-])|\w+n['’]t"
    r"|dont|without|free of|avoid(?:s|ing)?|stop (?=\w+ing)|ban|forbid"
)
_REMOVAL = r"remov(?:e|es|ing)|delet(?:e|ing)|drop(?:s|ping)?|rejects?|revert|get rid of|rip out|skip|disable"
_GONE = (
    r"rejected|dropped|removed|deleted|reverted|abandoned|declined|ruled out|passed over|left out|banned"
    r"|replaced|not (?:chosen|added|needed|allowed|used)"
)
_DENIED = re.compile(rf"\b(?:{_DENIAL})\s*(?P<option>{_OPTION})", re.IGNORECASE)
_GIVEN_UP = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"(?:^|[,;:] |\b(?:and|to|let['’]s|we|should|just|please|then) )(?:{_REMOVAL}) (?P<option>{_OPTION})",
        rf"\b(?:replac(?:e|es|ing)|swap|renam(?:e|ing)) (?P<option>{_OPTION}?)(?= (?:with|by|to|for) |[.,;]|$)",
        rf"\b(?:switch|mov|migrat|chang)\w* (?:{_OPTION}? )?(?:from|out of|off) (?P<option>{_OPTION}?)(?= (?:in)?to |$)",
        rf"\b(?:cho+se|prefer|pick)\w* {_OPTION}? over (?P<option>{_OPTION})",
    )
]
# "X was tried and reverted": the option comes first.
_PASSIVE = re.compile(
    rf"\b(?:(?:was|were|has been)\b(?: [^;:]{{0,80}}?)??(?: (?:{_GONE}))|(?:is|are) (?:gone|banned|forbidden|ruled out"
    r"|not (?:needed|allowed)))\b",
    re.IGNORECASE,
)
_CONDITION = re.compile(r"\b(?:if|when|whenever|unless|until)\b[^,;:]*$", re.IGNORECASE)
_BEFORE_SUBJECT = re.compile(r"[;:] |, (?:while|so|but|and the) ")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n")


class Sides(NamedTuple):
    asked: str  # the text, less what it turns down
    refused: list[str]


def keywords(text: str) -> set[str]:
    return terms(text) - _FILLER


def sentences(text: str) -> list[str]:
    return [sentence for part in _SENTENCE_END.split(text) if (sentence := part.strip())]


def proposes(sentence: str) -> bool:
    """Pasted output, and a question about how things are, ask for no change."""
    return not (_PASTED.search(sentence) or _INQUIRY.search(sentence))


def claim_of(statement: str) -> str:
    """A statement without its reason, whose "not" forbids nothing."""
    return " ".join(_REASON.split(sentence)[0] for sentence in sentences(statement))


def removals(sentence: str) -> list[str]:
    """What it asks to have removed. "Don't remove it" asks for no such thing."""
    return [
        _END_OF_OPTION.split(found["option"])[0]
        for found in _GIVEN_UP[0].finditer(sentence)
        if not _DENIED.search(sentence[: found.start("option")])
    ]


def sides(text: str) -> Sides:
    spans = []
    for verdict in _PASSIVE.finditer(text):
        start = max((mark.end() for mark in _BEFORE_SUBJECT.finditer(text, 0, verdict.start())), default=0)
        spans.append((start, verdict.start()))
        text = _blank(text, *verdict.span())
    for form in (_DENIED, *_GIVEN_UP):
        at = 0
        while found := form.search(text, at):
            start = found.start("option")
            at = start + len(_END_OF_OPTION.split(found["option"])[0])
            # What is denied inside a rejected option, or in "if there is no X", is not itself turned down.
            inside = any(begin <= start < end for begin, end in spans)
            if not inside and not (form is _DENIED and _is_condition(text, found)):
                spans.append((start, at))
    refused = [text[start:end].strip() for start, end in spans]
    for span in spans:
        text = _blank(text, *span)
    return Sides(text, refused)


def _is_condition(text: str, denial: re.Match[str]) -> bool:
    contrasts = denial[0].lower().startswith(("instead", "rather"))
    return not contrasts and bool(_CONDITION.search(text, max(0, denial.start() - 50), denial.start()))


def _blank(text: str, start: int, end: int) -> str:
    return text[:start] + " " * (end - start) + text[end:]
