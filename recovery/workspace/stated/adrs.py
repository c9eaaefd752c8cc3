"""A decision record as one statement: Nygard's form, MADR, and the one that `recover` writes."""

import re
from collections.abc import Callable, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from recovery.core.ids import digest
from recovery.core.sentences import shortened
from recovery.workspace.stated.blocks import Block, blocks, front_matter
from recovery.workspace.stated.statement import Stated

MAX_CHARS = 400

_MARKER = re.compile(r"^<!-- recover:item ([0-9a-f]{12}) -->", re.MULTILINE)
_OUR_KINDS = {
    "Decision": "decision",
    "Constraint": "constraint",
    "Ruled out": "ruled_out",
    "Open question": "open_question",
}
_NUMBERING = re.compile(r"^\W*(?:adr\W*\d*|\d+(?=[.:)]| [-–—]))\W+", re.IGNORECASE)
_DECISION = re.compile(r"\W*(?:\d\W+)?(?:the )?(?:decisions?|decision outcome|outcome|resolution)\W*$", re.IGNORECASE)
_REASON = re.compile(r"\W*(?:\d\W+)?(?:rationale|reasons?|justification|why)\W*$", re.IGNORECASE)
_CONTEXT = re.compile(r"\W*(?:\d\W+)?(?:context|problem|motivation|background)\b", re.IGNORECASE)
_STATUS = re.compile(
    r"\b(?:(?P<over>super[sc]eded|deprecated|obsolete|replaced|withdrawn|retired|reverted)|(?P<ruled_out>rejected|declined)"
    r"|(?P<decision>accepted|approved|adopted|implemented|decided)|(?P<open_question>proposed|draft|open|deferred|on hold))\b",
    re.IGNORECASE,
)
_BESIDE_THE_POINT = re.compile(
    r"\b(?:part(?:ial)?ly \w+|\w+ in part|(?:super[sc]edes|replaces|amends)\b.*)|(?<![^\s(])[^\s(]+\.md\b",
    re.IGNORECASE,
)
_DAY = re.compile(r"\d{4}-[01]\d-[0-3]\d")
_LABELS = {"ruled_out": "Rejected: ", "open_question": "Proposed: "}


class Adr(NamedTuple):
    stated: Stated
    over: str = ""  # its status, if that says that it no longer holds


def adr_in(file: str, markdown: str, written: Callable[[Sequence[str]], str]) -> Adr | None:
    """None if it has neither a decision nor a status. `written` gives the time at which some lines were."""
    found = blocks(markdown)
    status = field("status", markdown)
    states = states_in(status)
    kind = next((state for state in states if state and state != "over"), "decision")
    if marker := _MARKER.search(markdown):
        stated, quoted = _ours(marker[1], found)
    else:
        stated, quoted = _theirs(found, kind, bool(states))
    if not stated:
        return None
    time = dated(markdown, written(quoted.lines))
    quote = shortened(quoted.text, MAX_CHARS, outline=True)
    return Adr(stated._replace(time=time, place=file, line=quoted.line, quote=quote), status * ("over" in states))


def states_in(status: str) -> list[str]:
    """The kinds of point that a status names, and "over" if it says that the record no longer holds."""
    return [each.lastgroup or "" for each in _STATUS.finditer(_BESIDE_THE_POINT.sub("", status))]


def dated(markdown: str, written: str) -> str:
    """Its own date, else when it was `written`. A bare day would put it before the sessions of that day."""
    day = _DAY.search(field("date", markdown) or field("source", markdown))
    return day[0] if day and not written.startswith(day[0]) else written


def with_successors(adrs: Sequence[Adr]) -> list[Stated]:
    """Those in force, and those whose status names a successor that is, or that leads to one. The rest are left out."""
    kept = {adr.stated.place: adr.stated for adr in adrs if not adr.over}
    waiting = [adr for adr in adrs if adr.over]
    while placed := [(adr, new) for adr in waiting if (new := _named(adr, list(kept.values())))]:
        kept |= {adr.stated.place: adr.stated._replace(superseded_by=new) for adr, new in placed}
        waiting = [adr for adr in waiting if adr.stated.place not in kept]
    return list(kept.values())


def _named(adr: Adr, others: Sequence[Stated]) -> str:
    by = re.search(r"(?i)\b(?:super[sc]eded|replaced)\W+by\b(.*)", adr.over)
    named = _DAY.sub("", by[1]) if by else ""
    number, folder = re.search(r"\d+", named), PurePosixPath(adr.stated.place).parent
    # Two branches may have given out the same number, so a file's name counts first.
    for other in sorted(others, key=lambda other: PurePosixPath(other.place).name not in adr.over):
        path = PurePosixPath(other.place)
        own = re.match(r"\D{0,4}(\d{1,5})\b", path.name)
        numbered = number and own and path.parent == folder and number[0].lstrip("0") == own[1].lstrip("0")
        if by and other.id != adr.stated.id and (path.name in by[1] or other.id in named or numbered):
            return other.id
    return ""


def field(name: str, markdown: str) -> str:
    """The value in the front matter, on a line or table row of its own, or under a heading of that name."""
    inline = rf"(?im)^[-*|> \t]*{name}[*_ ]*[:|][*_ \t]*(\S.*)"
    headed = rf"(?im)^#+ {name}\W*\n((?:(?!#).*\n?)*)"
    for pattern, text in ((inline, front_matter(markdown)), (headed, markdown), (inline, markdown)):
        if found := re.search(pattern, text):
            # The title in a link to another record may hold any word, so only its number and target are kept.
            return re.sub(r"\[\D{0,4}(\d*+)[^\[\]]*+\]\(", r"\1 (", found[1]).strip()
    return ""


def _theirs(found: list[Block], kind: str, has_status: bool) -> tuple[Stated | None, Block]:
    def under(heading: re.Pattern[str]) -> list[Block]:
        direct = [each for each in found if each.headings and heading.match(each.headings[-1])]
        return direct or [each for each in found if any(map(heading.match, each.headings[1:]))]

    def gist(section: list[Block]) -> str:
        return " ".join(shortened("\n".join(each.text for each in section), MAX_CHARS, outline=True).split())

    decision = under(_DECISION)
    quoted = next(iter(decision or found), Block("", 0, (), (), "", 0))
    if not quoted.headings or not (decision or has_status):
        return None, quoted
    title = _NUMBERING.sub("", quoted.headings[0])
    statement = _LABELS.get(kind, "") + (f"{title.rstrip('.')}. {gist(decision)}" if decision else title)
    why = gist(under(_REASON) or under(_CONTEXT))
    return Stated(digest("adr", statement), "adr", kind, statement, why), quoted


def _ours(key: str, found: list[Block]) -> tuple[Stated | None, Block]:
    """It keeps its point's id, so the store that has the point does not have it twice."""
    rows = [(label, text, each) for each in found for label, _, text in [each.text.partition(": ")] if each.depth]

    def values(name: str) -> tuple[str, ...]:
        return tuple(text for label, text, _ in rows if label == name)

    for label, text, block in rows:
        if kind := _OUR_KINDS.get(label.removesuffix(", deferred")):
            files = tuple(file for each in values("Files") for file in each.split(", "))
            rejected = tuple(each.partition(" (")[0] for each in values("Rejected"))
            return Stated(key, "adr", kind, text, "".join(values("Why")), files=files, rejected=rejected), block
    return None, Block("", 0, (), (), "", 0)
