"""A project's standing rules, and what each one forbids as against what it chose."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from recovery.continuity.guard_wording import claim_of, keywords, sides

KINDS = ("decision", "constraint", "ruled_out")

QUOTED = re.compile(r"(?<!\w)(?:\"([^\"]{2,60})\"|“([^”]{2,60})”|`([^`]{2,60})`|['‘]([^'’]{2,60})['’](?!\w))")
_ABOUT_WORDING = re.compile(
    r"\b(?:words?|terms?|phrases?|wording|say(?:ing)?|call(?:ing)? (?:it|them|th\w+)|copy|UI|interface|user-facing)\b",
    re.IGNORECASE,
)
_BARE_WORD = re.compile(r"\b(?:the (?:word|term)|say(?:ing)?|call(?:ing)? (?:it|them)) (\w{3,})(?= in |[.,]?$)")
_NAME = re.compile(r"\b[A-Za-z][\w-]*(?:\.\w+)*")
_IDENTIFIER = re.compile(r"[a-z][A-Z]|\w[._]\w")
_PLACE = re.compile(r" (?:in|for|on|as|from|inside|anywhere) ")
_ADVICE = re.compile(r"(?:[;:.,]|\s[—-]+)\s+(?=(?:we |just |always )?(?:say|use|call|write|prefer|keep)\b)|; ", re.I)
_FAILURE = re.compile(r": | (?:does|did|do|will|wo)(?: not|n['’]t) | (?:fails?|failed|breaks?|broke|(?:is|was) too) ")


class Rule(NamedTuple):
    id: str
    kind: str
    statement: str
    why: str = ""
    rejected: tuple[str, ...] = ()
    source: str = ""
    date: str = ""


class Ban(NamedTuple):
    """One option that a rule turns down."""

    terms: set[str]
    own: set[str]  # those that the chosen side lacks
    name: str  # set when the option is just a named thing, as in "never use lodash"


class Stance(NamedTuple):
    chosen: set[str]
    bans: list[Ban]
    words: list[str]  # banned from the copy
    identifiers: list[str]  # banned everywhere


def standing_rules(project: str, *, fresh: bool = True) -> list[Rule]:
    """What the user logged or ratified, then the trusted items. With `fresh=False` it never waits for the store."""
    from recovery.continuity.logbook import replay
    from recovery.store import digest

    rules = [
        Rule(entry.id, entry.kind, entry.text, entry.why, (), f"logged by the {entry.by}", entry.time[:10])
        for entry in replay(project).entries
        if entry.kind in KINDS and not entry.pending and not entry.superseded_by
    ]
    for item in digest.items(project, fresh=fresh, trusted_only=True):
        if item["kind"] in KINDS and not item["superseded_by"] and item["review"] != "dismissed":
            why = "" if item["why_is_guess"] else item["why"]
            rejected = tuple(each["option"] for each in item["rejected"])
            source = f"session {item['session'][:8]}" + "".join(f", line {e['line']}" for e in item["evidence"][:1])
            rules.append(Rule(item["id"], item["kind"], item["statement"], why, rejected, source, item["date"]))
    return rules


def stance_of(rule: Rule) -> Stance:
    claim = claim_of(rule.statement)
    asked, refused = sides(claim)
    if rule.kind == "ruled_out":
        subject, *advice = _ADVICE.split(claim, maxsplit=1)
        failure = _FAILURE.search(subject)
        # A bare subject, as in `recover log ruled_out "polling the API"`, is itself the option.
        if failure or not sides(subject).refused:
            asked, refused = sides("".join(advice))
            refused.insert(0, subject[: failure.start()] if failure else subject)
    options = [*refused, *rule.rejected]
    chosen = keywords(asked)
    bans = [Ban(found, found - chosen, _name(each)) for each in options if (found := keywords(each)) - chosen]

    if _ABOUT_WORDING.search(claim):
        named = [text for option in options for text in _quoted(option) or _BARE_WORD.findall(option)]
        if words := _absent_from(asked, named):
            return Stance(set(), [], words, [])
    # Only a rule that is about nothing else bans an identifier wherever it appears.
    sole = [ban.name for ban in bans if _IDENTIFIER.search(ban.name)] + [
        text for option in options for text in _quoted(option) if keywords(text) == keywords(option)
    ]
    brief = len(chosen) <= 3
    return Stance(chosen, bans, [], _absent_from(asked, sole) if brief else [])


def _quoted(text: str) -> list[str]:
    return ["".join(groups) for groups in QUOTED.findall(text)]


def _absent_from(asked: str, names: Iterable[str]) -> list[str]:
    kept = {text.casefold() for text in (*_quoted(asked), *_NAME.findall(asked))}
    return [name for name in dict.fromkeys(names) if name.casefold() not in kept]


def _name(option: str) -> str:
    names = [name for name in _NAME.findall(_PLACE.split(option)[0]) if keywords(name)]
    return names[0] if len(names) == 1 else ""
