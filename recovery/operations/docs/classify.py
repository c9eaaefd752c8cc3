"""Sort a doc into an article type and a context type, by cues in its path, title, headings and text."""

import re
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import NamedTuple, TypeVar

from recovery.store.doc import ArticleType, ContextType

_Type = TypeVar("_Type", bound=str)

_NAME_WEIGHT, _FOLDER_WEIGHT, _TITLE_WEIGHT = 3.0, 2.0, 2.0
_HEADINGS_WEIGHT = 7.0  # if every heading has the cue
_FEW_HEADINGS = 6  # one heading out of two says little
_TEXT_WEIGHT, _MOST_FROM_TEXT = 0.25, 1.0
_OPENING_CHARS = 3000

_NOT_PROSE = re.compile(r"\A---\n.*?\n---\n|^ *(```|~~~).*?(?:^ *\1|\Z)", re.MULTILINE | re.DOTALL)
_HEADING = re.compile(r"^#{1,3} +(.+)", re.MULTILINE)


class _Cues(NamedTuple):
    """Alternatives that match at the start of a word."""

    genre: str  # in the file's name, its folders or its title
    section: str  # in its headings, and more weakly in its opening
    lead: float = 0.0  # what wins when cues are few


_ARTICLES: dict[ArticleType, _Cues] = {
    "reference": _Cues(
        r"reference|api\b|change ?log|release notes|licen[cs]e|polic|conduct|security|format|schema|glossary|agents\b"
        r"|prompts|standards|rules|conventions|summary|diary|notes",
        r"reference|api\b|options|flags|fields|format|schema|types\b|settings|variables|parameters|conventions",
        lead=1.5,
    ),
    "howto": _Cues(
        r"how ?to|guides?\b|tutorial|usage|skill|commands\b|recipe|runbook|playbook|testing|deploy|releasing|migrat"
        r"|install|setup|workflow|using",
        r"how to|step|usage|examples?\b|workflow|process\b|creating|adding|running|run\b|using|quick ?start|install",
    ),
    "troubleshooting": _Cues(
        r"troubleshoot|debug|faq|known (?:issue|limit|problem)|bugs?\b|post ?mortem|incident|fix(?:es)?\b|investigation"
        r"|故障|排查",
        r"troubleshoot|symptom|root cause|workaround|reproduc|known (?:issue|limit)|diagnos|the fix|根因",
    ),
    "architecture": _Cues(
        r"architecture|design|adrs?\b|rfcs?\b|plans?\b|specs?\b|proposal|research|analysis|feasibility|vision|internals"
        r"|how .*works|brainstorm|roadmap|structure|decisions?\b|架[构構]|[设設][计計]|[计計][划劃畫]",
        r"architecture|design|components|data (?:flow|model)|decisions?\b|trade.?off|alternatives|goals|motivation"
        r"|implementation|how .*works|架[构構]|[设設][计計]|方案",
    ),
    "onboarding": _Cues(
        r"readme|onboard|getting started|quick ?start|contributing|welcome|introduction|claude$|gemini$|agents$"
        r"|instructions|repository guidelines|入[门門]",
        r"getting started|quick ?start|prerequisites|installation|contribut|project structure|tech stack|what is",
    ),
}
_CONTEXTS: dict[ContextType, _Cues] = {
    "code_pattern": _Cues(
        r"pattern|conventions|style|standards|guidelines|api\b|sdk\b|format|schema|agents$|claude$|gemini$|instructions"
        r"|rules|prompts|examples|extensions?\b|library|review",
        r"patterns?\b|conventions|style|naming|api\b|types\b|interface|format|schema|best practices|error handling",
        lead=0.75,
    ),
    "operational_runbook": _Cues(
        r"runbook|playbook|deploy|releas|install|setup|usage|troubleshoot|operations|skill|commands\b|readme|testing"
        r"|contributing|security|conduct|workflow|quick ?start|change ?log|known (?:issue|limit)|guide\b",
        r"install|setup|usage|step|run(?:ning)?\b|commands|deploy|configur|troubleshoot|quick ?start|prerequisites"
        r"|workflow|process\b|rollback|reporting",
        lead=1.0,
    ),
    "implementation_plan": _Cues(
        r"plans?\b|roadmap|todo|tasks?\b|backlog|specs?\b|milestone|implementation|prd\b|vision|[计計][划劃畫]",
        r"phase|milestone|tasks?\b|plan\b|next steps|out of scope|acceptance|success criteria|files to|timeline"
        r"|[阶階]段|[实實][作现施]",
    ),
    "technical_decision": _Cues(
        r"adrs?\b|rfcs?\b|decisions?\b|architecture|design|research|analysis|feasibility|comparison|proposal|brainstorm"
        r"|how .*works|internals|架[构構]",
        r"decisions?\b|alternatives|trade.?off|rationale|consequences|why\b|pros\b|architecture|recommendation"
        r"|[决決]策|[选選]型",
    ),
    "user_feedback": _Cues(
        r"feedback|retro|survey|interview|user (?:research|test)|testimonial|lessons|complaint|反[馈饋]",
        r"feedback|pain points|users? (?:said|asked|reported|want)|went well|feature requests|lessons learn",
    ),
}


def headings_of(text: str) -> list[str]:
    return [heading.strip() for heading in _HEADING.findall(_NOT_PROSE.sub("", text))]


def classify(path: str, text: str) -> tuple[ArticleType, ContextType]:
    """`path` is from the project's root, with forward slashes."""
    file, headings = PurePosixPath(path.lower()), headings_of(text.lower())
    name, folders = (re.sub(r"[-_/.]+", " ", part) for part in (file.stem, str(file.parent)))
    opening = text[:_OPENING_CHARS].lower()

    def score(cues: _Cues) -> float:
        genre, section = (re.compile(rf"(?<![a-z])(?:{words})") for words in (cues.genre, cues.section))
        places = [(name, _NAME_WEIGHT), (folders, _FOLDER_WEIGHT), ("".join(headings[:1]), _TITLE_WEIGHT)]
        share = sum(bool(section.search(heading)) for heading in headings) / max(len(headings), _FEW_HEADINGS)
        return (
            cues.lead
            + sum(weight for place, weight in places if genre.search(place))
            + _HEADINGS_WEIGHT * share
            + min(_TEXT_WEIGHT * len(set(section.findall(opening))), _MOST_FROM_TEXT)
        )

    def best(types: Mapping[_Type, _Cues]) -> _Type:
        return max(types, key=lambda each: score(types[each]))

    return best(_ARTICLES), best(_CONTEXTS)
