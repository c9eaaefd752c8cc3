"""Sentences whose very form declares a point, such as "X instead of Y, because Z".

They are too rare in real sessions for the ranker to learn, yet missing a point that was spelled out is the least
forgivable miss.
"""

import re
from dataclasses import dataclass

from extractors.offline.cues import normalise
from extractors.offline.sentences import Sentence
from extractors.schema import Kind

_BECAUSE = r"\b(?:because|since|so that|otherwise|to avoid|parce que)\b"
_INSTEAD = r"(?:\binstead\b|\brather than\b|, not |\bau lieu\b|\bplutôt que\b)"
_WE = r"\b(?:i|we)(?:'ll|'m|'re|'ve| will| am| are| have)? "
_CHOOSE = r"(?:go(?:ing)? with|went with|us(?:e|ed|ing)|keep(?:ing)?|kept|mov(?:e|ed|ing)|switch(?:ed|ing)?|stick(?:ing)?|chose)"
_FAILS = r"(?:(?:did|does|would|will)(?:n't| not)|won't) (?:work|help|scale|fix)"


@dataclass(frozen=True)
class Form:
    kind: Kind
    roles: tuple[str, ...]
    pattern: re.Pattern[str]


def _form(kind: Kind, roles: str, pattern: str) -> Form:
    return Form(kind, tuple(roles.split()), re.compile(pattern))


FORMS = [
    _form("decision", "agent plan", rf"^(?=.*{_INSTEAD})(?=.*{_BECAUSE})"),
    _form("decision", "user agent", rf"(?:{_WE}|let's ){_CHOOSE} .*{_BECAUSE}"),
    _form("decision", "user agent plan", rf"^(?:design )?decision:|{_WE}(?:decided|chose|opted|settled on) "),
    _form("decision", "agent", rf"{_WE}(?:deliberately|intentionally) "),
    _form("ruled_out", "user agent", r"\b(?:i|we)(?:'ve)? (?:first |already )?tried\b(?! to).*\b(?:but|fail|broke)"),
    _form("ruled_out", "agent", rf"\b{_FAILS}\b(?: here)?(?::| —| because| since)"),
    _form("ruled_out", "user agent plan", r"\b(?:ruled out|dead end|red herring)\b|^rejected:"),
    _form("constraint", "user", r"(?:^|[.,!;] |\bplease )(?:never|always) (?!mind)\w|from now on|going forward"),
    _form("constraint", "user", r"^(?:no[,.]? )?(?:don't|do not|no(?! [iy]\w*\b)) \w+.*[.,:;] \w.{25}"),
    _form("constraint", "user agent plan", r"^(?:constraint|gotcha|(?:known )?limitation|caveat):"),
    _form(
        "open_question",
        "user agent plan",
        r"\b(?:open question|loose end|still (?:unresolved|undecided)|(?:haven't|not yet) decided)\b",
    ),
]


def declared_kind(sentence: Sentence) -> Kind | None:
    if len(sentence.terms) < 4 or sentence.shape == "quoted":
        return None
    text = normalise(sentence.text)
    return next((form.kind for form in FORMS if sentence.turn.role in form.roles and form.pattern.search(text)), None)
