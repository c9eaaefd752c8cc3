"""The rules in a file that instructs agents, such as CLAUDE.md. What only describes the project is left out."""

import re
from collections.abc import Callable, Iterator, Sequence

from recovery.core.ids import digest
from recovery.core.sentences import sentences, shortened
from recovery.workspace.stated.blocks import Block, blocks
from recovery.workspace.stated.statement import Stated

MAX_CHARS = 400
_MIN_WORDS = 3

_OURS = re.compile(
    r"<recover-memory>.*?(?:</recover-memory>|\Z)"
    r"|<!-- recover:generated .*?(?:<!-- recover:end -->|\Z)"
    r"|^<!-- recover:item \w+ -->\s*^(?:[ \t]*- [^\n]*\n?|[ \t]+\S[^\n]*\n?)*",
    re.DOTALL | re.MULTILINE,
)
_ABOUT_US = re.compile(r"`recover[ `]")  # the lines that `recover install` gives to paste
_CODE = re.compile(r"`[^`]*`")
_OPENS = r"(?:^\W*|[:;,(] ?|[-–—] |\b(?:and|but|so|we|you|please) )"
_RULE = re.compile(
    rf"{_OPENS}(?:never|always|do not|don['’]t|avoid|prefer|only use|use only)\b"
    r"|\b(?:must|should|is forbidden|not allowed|by design|on purpose|intentionally|deliberately)\b"
    r"|^\W*(?:use|keep|no(?!.* (?:needed|required)\W*$)|we use)\b(?!:)",
    re.IGNORECASE,
)
# A lead or heading without which its items would say the opposite, or nothing.
_GOVERNS = re.compile(
    r"\b(?:never|always|do not|don['’]?ts?|avoid|must(?: not)?|should(?: not)?|forbidden|prohibited|not to)\b", re.I
)
_CONDITION = re.compile(r"\W*(?:when|if|before|after|while|unless|for|in)\b", re.IGNORECASE)
_BOTH_WAYS = re.compile(r"\bdo['’]?s\b", re.IGNORECASE)
_LONGEST_LEAD, _HEADING_WORDS = 80, 5


def rules_in(file: str, markdown: str, written: Callable[[Sequence[str]], str]) -> Iterator[Stated]:
    """`written` gives the time at which some lines were."""
    markdown = _OURS.sub(lambda found: "\n" * found[0].count("\n"), markdown)
    for block in blocks(markdown):
        if rule := _rule(block):
            yield Stated(
                digest("instructions", rule),
                "instructions",
                "constraint",
                rule,
                time=written(block.lines),
                place=file,
                line=block.line,
                quote=shortened(block.text, MAX_CHARS),
                topic=block.headings[-1] if block.headings else "",
            )


def _rule(block: Block) -> str:
    said = sentences(block.text)
    if said and said[-1].endswith(":"):  # it leads to code or a list
        said.pop()
    text, lead = " ".join(said), (block.lead or "".join(block.headings[-1:]) if block.depth else "").rstrip(":")
    if not text or _ABOUT_US.search(block.text):
        return ""
    lead = "".join(sentences(lead)[-1:])
    # A longer heading is a whole rule, and the items under it may be its reasons.
    short = len(lead) <= _LONGEST_LEAD if block.lead else len(lead.split()) <= _HEADING_WORDS
    governed = short and _GOVERNS.search(lead) and not _BOTH_WAYS.search(lead)
    if not governed and (len(text.split()) < _MIN_WORDS or not any(map(_is_rule, said))):
        return ""
    text = shortened(text, MAX_CHARS, outline=True, wanted=_is_rule)
    limited = _CONDITION.match(lead) and len(lead) <= _LONGEST_LEAD
    return f"{lead.rstrip('.')}: {text}" if governed or limited else text


def _is_rule(sentence: str) -> bool:
    return not sentence.endswith("?") and bool(_RULE.search(_CODE.sub("code", sentence)))
