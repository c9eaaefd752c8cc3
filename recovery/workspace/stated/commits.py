"""The commits of the checked-out history whose message gives a reason."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from extractors.terms import terms
from recovery.core import git
from recovery.core.ids import digest
from recovery.core.redaction import redactor
from recovery.core.sentences import sentences, shortened
from recovery.core.text import one_line
from recovery.workspace.stated.statement import Stated

LOOKED_AT, KEPT = 3000, 300
MAX_CHARS, MAX_FILES = 400, 12
_MESSAGE_CHARS = 6000
_MIN_WORDS, _MIN_SHARED = 7, 2

_REASON = re.compile(
    r"\b(?:because|so that|otherwise|rather than|due to|root cause|the reason|on purpose|deliberately|intentionally"
    r"|to (?:avoid|prevent)|(?:this|which|that) (?:avoids|prevents|caused|broke|meant)|causing|turn(?:s|ed) out"
    r"|since (?:the|it|we|they|this|these|there|that)(?! (?:last|previous|first))|, so (?:the|it|we|they|a|an))\b",
    re.IGNORECASE,
)
_ROUTINE = re.compile(r"(?i)fixup!|squash!|amend!|wip\b|merge\b|release v?\d|style[:(]|\w+\((?:deps|tests?|lint)\b")
_TRAILER = re.compile(r"(?m)^(?:[A-Z]\w*(?:-\w+)+: .*|[^\w\n]*+Generated with .*)$")
_BULLET = re.compile(r"^(?:[-*•]|\d+[.)]) ")
_NEW_PARAGRAPH = re.compile(r"\n\s*\n|\n\s*(?=(?:[-*•]|\d+[.)]) )")
_REVERTS = re.compile(r"This reverts commit ([0-9a-f]{40,64})")


class _Commit(NamedTuple):
    hash: str
    time: str
    author: str
    message: str

    @property
    def id(self) -> str:
        """A rebase or a cherry-pick keeps both of these."""
        return digest("commit", self.time, self.message.partition("\n")[0])


def stated_by_commits(root: Path, known: Mapping[str, Stated], linked: Mapping[str, str]) -> list[Stated]:
    """The latest that were not reverted, redacted, and however old, those whose ids are `linked`. Raises `GitError`.

    `linked` gives their times. Those that are `known` by id are not read again.
    """
    commits = _log(root, f"-{LOOKED_AT}")
    if len(commits) == LOOKED_AT and (missing := linked.keys() - {each.id for each in commits}):
        commits += _log(root, f"--skip={LOOKED_AT}", f"--since={min(linked[key] for key in missing)}")
    redact, found, new = redactor(), dict[str, Stated](), list[str]()
    for commit in _in_force(commits):
        key = commit.id
        if key in found or (len(found) >= KEPT and key not in linked):
            continue
        if key in known and known[key].place == commit.hash:
            found[key] = known[key]
        elif _may_give_reason(commit) and (stated := _stated(commit, redact(commit.message))):
            found[key] = stated
            new.append(commit.hash)
    files = _files(root, new)
    return [each._replace(files=files.get(each.place, each.files)) for each in found.values()]


def _log(root: Path, *scope: str) -> list[_Commit]:
    log = git.history(root, "log", "-z", "--no-merges", "--encoding=UTF-8", "--format=%H%n%aI%n%an%n%B", *scope)
    return [_Commit(*entry.split("\n", 3)) for entry in log.split("\0") if entry]


def _in_force(commits: list[_Commit]) -> Iterator[_Commit]:
    """The newest come first, so a revert that was itself reverted undoes nothing."""
    reverted: set[str] = set()
    for commit in commits:
        if commit.hash not in reverted:
            reverted.update(_REVERTS.findall(commit.message))
            yield commit


def _may_give_reason(commit: _Commit) -> bool:
    routine = _ROUTINE.match(commit.message) or commit.author.startswith(("dependabot", "renovate"))
    return not routine and bool(_REASON.search(" ".join(commit.message[:_MESSAGE_CHARS].split())))


def _stated(commit: _Commit, message: str) -> Stated | None:
    subject, _, body = _TRAILER.sub("", message)[:_MESSAGE_CHARS].partition("\n")
    subject, paragraphs = one_line(subject), map(one_line, _NEW_PARAGRAPH.split(f"\n{body}"))
    why = "\n".join(_BULLET.sub("", each) for each in paragraphs if _explains(each, subject))
    if not subject or not (why or _is_reason(subject)):
        return None
    subject, why = shortened(subject, MAX_CHARS), shortened(why, MAX_CHARS, outline=True, wanted=_is_reason)
    return Stated(commit.id, "commit", "decision", subject, one_line(why), commit.time, commit.hash, quote=subject)


def _explains(paragraph: str, subject: str) -> bool:
    """In a list of changes, the reason for a side matter is not the commit's."""
    aside = _BULLET.match(paragraph) and len(terms(paragraph) & terms(subject)) < _MIN_SHARED
    return not aside and any(map(_is_reason, sentences(paragraph)))


def _is_reason(sentence: str) -> bool:
    return len(sentence.split()) >= _MIN_WORDS and bool(_REASON.search(sentence))


def _files(root: Path, hashes: list[str]) -> dict[str, tuple[str, ...]]:
    if not hashes:
        return {}
    log = git.git(root, "log", "--no-walk", "-z", "--format=%x01%H", "--name-only", "--no-renames", *hashes, "--")
    commits = ([name.strip("\n") for name in entry.split("\0") if name.strip()] for entry in log.split("\x01")[1:])
    return {commit: tuple(files) if len(files) <= MAX_FILES else () for commit, *files in commits}
