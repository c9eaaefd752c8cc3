"""Tell "A instead of B" from "B instead of A", which have the very same words."""

import re
from collections.abc import Iterator

from extractors.terms import terms

_CLAUSE = r"(?:[^.,;:()\n—]|\.\w|\n(?!\n)){1,120}"
_FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"(?:^|(?<=[.:;] ))(?:instead of|rather than) (?P<dropped>{_CLAUSE}), (?P<kept>{_CLAUSE})",
        rf"(?P<kept>{_CLAUSE})(?:,?\s\(?(?:instead of|rather than|in place of|au lieu de|plutôt que)|(?:,| and| —)\snot)"
        rf"\s(?P<dropped>{_CLAUSE})",
        rf"\b(?:cho+se\w*|prefer\w*|pick\w*) (?P<kept>{_CLAUSE}?) over (?P<dropped>{_CLAUSE})",
        rf"\b(?:switch|mov|migrat|chang)\w* (?:{_CLAUSE}? )?from (?P<dropped>{_CLAUSE}?) to (?P<kept>{_CLAUSE})",
        rf"\breplac\w+ (?P<dropped>{_CLAUSE}?) with (?P<kept>{_CLAUSE})",
    )
]
# Every form has one of these, and a text without any is spared the forms, which are slow to fail.
_SIGN = re.compile(
    r"instead of|rather than|in place of|au lieu de|plutôt que|(?:,| and| —)\snot\s| over |replac|switch|mov|migrat|chang",
    re.IGNORECASE,
)
_END_OF_OPTION = re.compile(r"\s(?:because|since|as|so|for|when|to)\s")


def opposed(one: str, other: str) -> bool:
    """Does each text keep what the other drops?"""
    return any(
        (dropped - kept) & (other_kept - other_dropped) and (other_dropped - other_kept) & (kept - dropped)
        for kept, dropped in choices(one)
        for other_kept, other_dropped in choices(other)
    )


def choices(text: str) -> Iterator[tuple[set[str], set[str]]]:
    for form in _FORMS if _SIGN.search(text) else ():
        for match in form.finditer(text):
            yield terms(match["kept"]), terms(_END_OF_OPTION.split(match["dropped"])[0])
