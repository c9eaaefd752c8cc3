"""A standing rule, and what it forbids as against what it chose."""

import re
from collections.abc import Iterable, Sequence, Set
from typing import NamedTuple

from recovery.continuity.guard.names import Setting, settings_in
from recovery.continuity.guard.wording import claim_of, keywords, sides
from recovery.memory.logbook import Entry
from recovery.memory.points import Point
from recovery.workspace.stated.statement import Stated

QUOTED = re.compile(r"(?<!\w)(?:\"([^\"]{2,60})\"|“([^”]{2,60})”|`([^`]{2,60})`|['‘]([^'’]{2,60})['’](?!\w))")
_ABOUT_WORDING = re.compile(
    r"\b(?:words?|terms?|phrases?|wording|say(?:ing)?|call(?:ing)? (?:it|them|th\w+)|copy|UI|interface|user-facing)\b",
    re.IGNORECASE,
)
_BARE_WORD = re.compile(r"\b(?:the (?:word|term)|say(?:ing)?|call(?:ing)? (?:it|them)) (\w{3,})(?= in |[.,]?$)")
_BARE_WORD_CUE = re.compile("the word |the term |say|call")
_QUOTE_MARK = re.compile("[\"“`'‘]")
_NAME = re.compile(r"\b[A-Za-z][\w-]*(?:\.\w+)*")
IDENTIFIER = re.compile(r"[a-z][A-Z]|\w[._]\w")
_USES = keywords("call import pass write directly enable turn setting")
_JOINT = re.compile(r",? (?:and|or|plus) (?=the |an? |its )|, ")
_TAIL = re.compile(r",? (?:that|which|where|including|with|to) ")
_PLACE = re.compile(r" (?:in|for|on|as|from|inside|anywhere) ")
_SCOPE = re.compile(r"\b(?:in|for|on|inside) ([^,;:.]+)|^([^,;:]+) (?:must|should|may) (?:never|not)\b")
_KEPT = re.compile(
    r"\b(?:keeps?|retains?|preserves?|(?:never|not|n['’]t) (?:remove|delete|drop)) (?![^,;]*\b(?:out|outside|off|away|free|from)\b)"
    r"([^,;]+)|^([^,;]+?) (?:must (?:stay|remain)|stays|(?:is|be) kept)(?= in | on |[,;.]|$)",
    re.IGNORECASE,
)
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
    quote: str = ""  # what was said in the session


class Ban(NamedTuple):
    """One option that a rule turns down."""

    own: set[str]  # its terms that the chosen side lacks
    name: str  # set when the option is just a named thing, as in "never use lodash"


class Stance(NamedTuple):
    chosen: set[str]
    bans: list[Ban]
    words: list[str]  # banned from the copy
    identifiers: list[str]  # banned everywhere
    values: Sequence[str] = ()  # plain words in quotes, as `minor` is, which are banned within the scope
    scope: Set[str] = frozenset()  # where the rule applies, if it says
    settings: Sequence[Setting] = ()  # not to be set so
    pinned: Sequence[Setting] = ()  # not to be set otherwise
    kept: Set[str] = frozenset()  # the terms of what is not to be removed


def rule_of_stated(stated: Stated) -> Rule:
    source = f"the repository, {stated.where}"
    return Rule(stated.id, stated.kind, stated.statement, stated.why, stated.rejected, source, stated.time[:10])


def rule_of_entry(entry: Entry) -> Rule:
    return Rule(entry.id, entry.kind, entry.text, entry.why, (), f"logged by the {entry.by}", entry.time[:10])


def rule_of_item(item: Point) -> Rule:
    why = "" if item["why_is_guess"] else item["why"]
    rejected = tuple(each["option"] for each in item["rejected"])
    source = f"session {item['session'][:8]}" + "".join(f", line {e['line']}" for e in item["evidence"][:1])
    quote = "".join(each["quote"] for each in item["evidence"][:1])
    return Rule(item["id"], item["kind"], item["statement"], why, rejected, source, item["date"], quote)


def may_name(rule: Rule) -> bool:
    """If not, its stance has no words, identifiers, values or settings. Much quicker to tell than the stance is."""
    text = " ".join((rule.statement, *rule.rejected))
    return "_" in text or any(form.search(text) for form in (_QUOTE_MARK, IDENTIFIER, _BARE_WORD_CUE))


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
    options += [part for option in options for part in _parts(option)]
    chosen = keywords(asked)
    bans = [Ban(own, _name(each)) for each in options if (own := keywords(each) - chosen)]

    if _ABOUT_WORDING.search(claim):
        named = [text for option in options for text in _quoted(option) or _BARE_WORD.findall(option)]
        if words := _absent_from(asked, named):
            return Stance(set(), [], words, [])
    # Only a rule that is about nothing else bans an identifier wherever it appears.
    sole = [ban.name for ban in bans if IDENTIFIER.search(ban.name)] + [
        text for option in options for text in _quoted(option) if keywords(option) - keywords(text) <= _USES
    ]
    heads = [_PLACE.split(f" {option}")[0] for option in options]
    values = _absent_from(
        asked, (text for head in heads if keywords(QUOTED.sub("", head)) <= _USES for text in _quoted(head))
    )
    values = [value for value in values if value.isalpha() and value.islower()]
    named = [name for name in _absent_from(asked, sole) if name not in values] if len(chosen) <= 3 else []
    scope = keywords(" ".join(map("".join, _SCOPE.findall(claim)))) - keywords(" ".join(values))
    wanted = settings_in(asked)
    settings = [
        setting
        for head in heads
        for setting in settings_in(head)
        if setting not in wanted and (setting.value or (_is_all_of(setting, head) and setting.name not in asked))
    ]
    pinned = [each for each in wanted if each.value and sum(other.name == each.name for other in wanted) == 1]
    kept = keywords(" ".join(map("".join, _KEPT.findall(claim)))) if rule.kind != "ruled_out" else set()
    return Stance(chosen, bans, [], named, values, scope, settings, pinned if rule.kind == "constraint" else [], kept)


def _is_all_of(setting: Setting, option: str) -> bool:
    """Apart from one word, which may say whose setting it is."""
    return sum(bool(keywords(word) - _USES) for word in option.replace(setting.name, "").split()) <= 1


def _parts(option: str) -> list[str]:
    """Each of "A, B and C" is turned down by itself, as is the head of "A that does B"."""
    parts = _JOINT.split(option)
    head = _TAIL.split(option)[0]
    return [part for part in (*parts, head) if part != option and len(keywords(part)) > 1]


def _quoted(text: str) -> list[str]:
    return ["".join(groups) for groups in QUOTED.findall(text)]


def _absent_from(asked: str, names: Iterable[str]) -> list[str]:
    kept = {text.casefold() for text in (*_quoted(asked), *_NAME.findall(asked))}
    return [name for name in dict.fromkeys(names) if name.casefold() not in kept]


def _name(option: str) -> str:
    names = [name for name in _NAME.findall(_PLACE.split(option)[0]) if keywords(name)]
    return names[0] if len(names) == 1 else ""
