"""Does a proposal, or a line of a diff, go against a standing rule? Lexical and light, since hooks import it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from recovery.continuity.guard.diff import AddedLine
from recovery.continuity.guard.names import only_describes
from recovery.continuity.guard.rules import IDENTIFIER, QUOTED, Ban, Rule, Stance, may_name, stance_of
from recovery.continuity.guard.wording import keywords, proposes, removals, sentences, sides

MAX_SENTENCE = 600  # characters; a longer one is data, and would share words with any rule
SHORT_SENTENCE = 8  # terms
COMMON = 0.05  # a term that more of the rules have is the project's vocabulary, and points to none of them

_ADOPTS = r"\b(?:use|add|try|install|adopt|introduce|bring (?:in|back)|(?:switch|move|back) to)"
_ADOPTED = re.compile(rf"{_ADOPTS} (?=(\S+))", re.IGNORECASE)
_REWORDS = re.compile(
    r"\b(?:remov|drop|delet|avoid|ban|replac|renam|chang|instead|rather|word|say|call|us[ei]|writ)\w*", re.IGNORECASE
)


class Bar(NamedTuple):
    """How much a sentence must share with a rule."""

    share: float  # of the terms of the option that was turned down
    terms: int  # with the rule as a whole
    focus: float  # of the sentence's own terms, where a common one counts half


# A proposal states an intent. A diff holds hundreds of lines on the rule's very subject, so each must say more.
PROPOSAL = Bar(share=0.4, terms=3, focus=0.4)
DIFF = Bar(share=0.7, terms=4, focus=0.6)


class Conflict(NamedTuple):
    rule: Rule
    text: str
    file: str = ""
    line: int = 0
    removed: bool = False  # the text is taken out, and `line` is where it was


def conflicts(text: str, rules: Sequence[Rule], total: int = 0) -> list[Conflict]:
    """Each rule that a proposal goes against, with the first sentence that does.

    Given their `total`, the rules may lack those that share no keyword with it, unless they `quotes_no_term`.
    """
    book = _Rulebook(rules, total)
    found: dict[Rule, Conflict] = {}
    for sentence in sentences(text):
        for rule in book.broken_by(_Said(AddedLine("", 0, sentence, prose=sentence, copy=sentence)), PROPOSAL):
            found.setdefault(rule, Conflict(rule, sentence))
    return list(found.values())


def conflicts_in(lines: Iterable[AddedLine], rules: Sequence[Rule], total: int = 0) -> list[Conflict]:
    """Each added line that goes against a rule. For `total`, see `conflicts`."""
    book = _Rulebook(rules, total)
    return [
        Conflict(rule, line.text.strip(), line.file, line.number)
        for line in lines
        if not line.removed
        for rule in book.broken_by(_Said(line), DIFF)
    ]


def quotes_no_term(statement: str) -> bool:
    """A banned word may be too common to be a term, as "just" is."""
    has_quotes = '"' in statement or "`" in statement or "'" in statement or not statement.isascii()  # quick to tell
    return has_quotes and any(not keywords("".join(groups)) for groups in QUOTED.findall(statement))


class _Claim:
    def __init__(self, sentence: str) -> None:
        asked, refused = sides(sentence)
        self.text = sentence
        self.asked = keywords(asked)
        self.refused = keywords(" ".join(refused)) - self.asked
        self.terms = self.asked | self.refused


class _Said:
    def __init__(self, line: AddedLine) -> None:
        self.line = line
        self.terms = keywords(line.text)
        # What a comment merely names, it does not use.
        self.code = line.text.removesuffix(line.prose) if line.prose != line.text else line.text

    @cached_property
    def claims(self) -> list[_Claim]:
        return [_Claim(each) for each in sentences(self.line.prose) if len(each) <= MAX_SENTENCE and proposes(each)]

    @cached_property
    def singled_out(self) -> set[str]:
        """The terms of what it imports, adopts or removes."""
        adopted = (name for claim in self.claims for name in _ADOPTED.findall(claim.text))
        removed = (option for claim in self.claims for option in removals(claim.text))
        return self.terms if self.line.imports else keywords(" ".join((*adopted, *removed)))

    def uses(self, phrase: str, text: str, *, is_word: bool) -> bool:
        """Whether `text` uses a banned phrase, as opposed to speaking against it."""
        body = re.escape(phrase.removesuffix("()")).replace(r"\ ", r"\s+")
        pattern = re.compile(rf"(?<!\w){body}s?(?!\w)", re.IGNORECASE if is_word else 0)
        if not pattern.search(text):
            return False
        prose = self.line.prose[:MAX_SENTENCE]
        if not pattern.search(prose) or pattern.search(sides(prose).asked):
            return True
        # "You don't have enough credits" is copy all the same.
        quoted = any(pattern.fullmatch("".join(groups)) for groups in QUOTED.findall(prose))
        return is_word and not quoted and not _REWORDS.search(pattern.split(prose)[0])


class _Rulebook:
    """Finds the rules that share a term with a text, and reads only those closely."""

    def __init__(self, rules: Sequence[Rule], total: int) -> None:
        self._rules = rules
        self._terms = [keywords(" ".join((rule.statement, *rule.rejected))) for rule in rules]
        self._stances: dict[int, Stance] = {}
        self._users: dict[str, list[int]] = defaultdict(list)
        for number, found in enumerate(self._terms):
            for term in found:
                self._users[term].append(number)
        most = max(2, COMMON * (total or len(rules)))
        self._common = {term for term, users in self._users.items() if len(users) > most}
        self._quoting = [number for number, rule in enumerate(rules) if quotes_no_term(rule.statement)]

    def broken_by(self, said: _Said, bar: Bar) -> list[Rule]:
        shared = Counter(chain.from_iterable(self._users.get(term, ()) for term in said.terms))
        near = {number for number, count in shared.items() if count > 1 or self._one_term_tells(said, number)}
        return [self._rules[number] for number in sorted({*near, *self._quoting}) if self._breaks(said, number, bar)]

    def _one_term_tells(self, said: _Said, number: int) -> bool:
        """Most rules share a single term by chance. It can break one only as a name, or as all that the rule says."""
        whole = self._terms[number]
        return len(whole) == 1 or not whole.isdisjoint(said.singled_out) or may_name(self._rules[number])

    def _breaks(self, said: _Said, number: int, bar: Bar) -> bool:
        if number not in self._stances:
            self._stances[number] = stance_of(self._rules[number])
        stance, whole, line = self._stances[number], self._terms[number], said.line
        if _restates(line.prose, self._rules[number]):
            return False
        if any(_is_ordinary_word(value, line, stance, whole) for value in stance.values):
            return False
        return (
            any(said.uses(word, line.copy, is_word=True) for word in stance.words)
            or any(said.uses(name, said.code, is_word=False) for name in _names_at_stake(said, stance))
            or any(ban.name.casefold() in line.imports for ban in stance.bans)
            or any(_goes_against(claim, stance, whole, self._common, bar) for claim in said.claims)
        )


def _names_at_stake(said: _Said, stance: Stance) -> list[str]:
    """The names that this text may not use, given where it is and what it sets them to."""
    switched_off = {each.name for each in stance.settings if each.values_in(said.code) == {"0"}}
    in_scope = not stance.scope or bool(stance.scope & (said.terms | keywords(said.line.file)))
    return [
        *(name for name in stance.identifiers if name not in switched_off),
        *(value for value in stance.values if in_scope or f"{value}(" in said.code),
        *(each.name for each in stance.settings if each.is_set_in(said.code)),
        *(each.name for each in stance.pinned if each.values_in(said.code) - {each.value}),
    ]


def _is_ordinary_word(value: str, line: AddedLine, stance: Stance, whole: set[str]) -> bool:
    """A ban on `minor` says nothing of "a minor typo", while "add lodash helpers" breaks one on `lodash`."""
    adopted = not stance.scope and re.search(rf"{_ADOPTS} (?:the )?{value}\b", line.prose, re.IGNORECASE)
    return not adopted and only_describes(value, line.prose, whole)


def _restates(prose: str, rule: Rule) -> bool:
    """Writing a rule down does not break it. But a bare "polling" that was ruled out is restated by any relapse."""
    own = sentences(rule.statement)
    if rule.kind == "ruled_out" and not sides(rule.statement).refused:
        return prose.strip() in own
    return any(bare.casefold() in prose.casefold() for sentence in own if (bare := sentence.rstrip(".")))


def _goes_against(claim: _Claim, stance: Stance, whole: set[str], common: set[str], bar: Bar) -> bool:
    shared = claim.terms & whole
    if bar is PROPOSAL and shared and _removes(claim, stance, whole):
        return True
    if not shared or any(ban.own & claim.refused for ban in stance.bans):
        return False
    focused = len(shared) - len(shared & common) / 2 >= bar.focus * len(claim.terms)
    if bar is PROPOSAL and any(_adopts(claim, ban) for ban in stance.bans):
        return True
    if (
        bar is PROPOSAL
        and (focused or len(claim.terms) <= SHORT_SENTENCE)
        and any(_names(claim, ban, whole) for ban in stance.bans)
    ):
        return True
    if len(shared) < min(bar.terms, len(whole)) or not focused:
        return False
    if any(_takes_up(claim, ban, bar) and not _leans_to_choice(claim, ban, stance) for ban in stance.bans):
        return True
    return bar is PROPOSAL and _gives_up(claim, stance)


def _adopts(claim: _Claim, ban: Ban) -> bool:
    """As "add lodash" does."""
    return _has_name(claim, ban) and bool(re.search(rf"{_ADOPTS} `?{re.escape(ban.name)}\b", claim.text, re.IGNORECASE))


def _names(claim: _Claim, ban: Ban, whole: set[str]) -> bool:
    """It asks for the very option, in so many words."""
    shared = len(claim.terms & whole)
    if _has_name(claim, ban):
        return bool(IDENTIFIER.search(ban.name)) or (shared > 1 and not ban.name.islower())
    return len(ban.own) > 1 and ban.own <= claim.asked and shared >= PROPOSAL.focus * len(claim.terms)


def _has_name(claim: _Claim, ban: Ban) -> bool:
    return keywords(ban.name) <= claim.asked and bool(keywords(ban.name) & ban.own)


def _takes_up(claim: _Claim, ban: Ban, bar: Bar) -> bool:
    if not ban.name.islower() and not keywords(ban.name) <= claim.asked:
        return False
    taken = ban.own & claim.asked
    return bool(taken) and (len(taken) >= bar.share * len(ban.own) or (bar is PROPOSAL and len(taken) > 2))


def _leans_to_choice(claim: _Claim, ban: Ban, stance: Stance) -> bool:
    """It has only some of the option's terms, and as large a share of the choice's."""
    share = len(claim.asked & ban.own) / len(ban.own)
    return share < 1 and bool(stance.chosen) and len(claim.asked & stance.chosen) >= share * len(stance.chosen)


def _removes(claim: _Claim, stance: Stance, whole: set[str]) -> bool:
    """It removes the very thing that the rule keeps."""
    removed = map(keywords, removals(claim.text)) if stance.kept else ()
    return any(terms <= whole and len(terms & stance.kept) >= min(2, len(stance.kept)) for terms in removed)


def _gives_up(claim: _Claim, stance: Stance) -> bool:
    """It turns down what the rule chose."""
    return len(claim.refused & stance.chosen) >= max(1, len(claim.refused) / 2)
