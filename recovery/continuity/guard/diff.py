"""The lines that a change adds or removes, each split into what it says, what it shows to users and what it imports."""

import codecs
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from recovery.core.encoding import decode
from recovery.core.errors import RecoverError, UsageError
from recovery.core.files import read_text
from recovery.core.repository import toplevel

if TYPE_CHECKING:
    from unidiff.patch import PatchedFile

MAX_FILE_BYTES = 1_000_000
MAX_LINE = 2000  # characters; a longer one is minified or data
# Whatever the user's settings, the patch has one shape, and no program of the repository's is started.
PATCH = ["-U0", "-M", "--no-color", "--no-ext-diff", "--no-textconv", "--src-prefix=a/", "--dst-prefix=b/"]

_PROSE_FILE = re.compile(r"\.(?:md|markdown|mdx|txt|rst|adoc)$|(?:^|/)README$", re.IGNORECASE)
_COPY_FILE = re.compile(r"\.(?:html?|xml|ya?ml|properties|ftl|j2|jinja|hbs|erb|vue|svelte|[jt]sx)$", re.IGNORECASE)
_MANIFEST = re.compile(r"(?:^|/)(?:requirements[\w-]*\.txt|package\.json|pyproject\.toml|Cargo\.toml|go\.mod|Gemfile)$")
_NOT_WRITTEN = re.compile(
    r"\.(?:lock|sum|jsonl|map|svg|min\.\w+)$|-lock\.\w+$|(?:^|/)(?:node_modules|vendor|\.specstory)/|\.aider\."
)
_OUR_PAGE = re.compile(r"<recover-memory>|<!-- recover:(?!item )")
_OUR_ENTRY = re.compile(r"^#+ .*\n+<!-- recover:item .*\n(?:(?!#+ ).*\n)*", re.MULTILINE)
# It is ambiguous when a path holds " b/", which unidiff then rejects. The ---/+++ lines are enough.
_GIT_HEADER = re.compile(r"^diff --git .*\n(?:(?!diff --git |--- ).*\n)*", re.MULTILINE)
_COMMENT = re.compile(r"(?:^|\s)(?:#+|//+|/\*+|<!--)\s(.*)|^\s*(?:\*|--|\"\"\")\s?(.*)")
_STRING = re.compile(r"(?:\"((?:[^\"\\]|\\.)*)\"|(?<!\w)'((?:[^'\\]|\\.)*)'|`([^`]*)`)(\s*[:\]])?")
_PLACEHOLDER = re.compile(r"\{[^{}]*\}")
_TAG_OR_KEY = re.compile(r"<[^<>]*>|^\s*[\w.-]+\s*[:=]")
_BETWEEN_TAGS = re.compile(r"(?<![=-])>([^<>]+)<")
_CODE = re.compile(r"[=;(\[{}]|\w\.\w|^\s*(?:return \w+|\w+,?)\s*$")
_IMPORT = re.compile(r"^\s*(?:import|from|use|require|using|#include)\b|\brequire\(")


class AddedLine(NamedTuple):
    file: str
    number: int
    text: str
    prose: str = ""  # a comment, or a line of a document
    copy: str = ""  # what a user might see
    imports: frozenset[str] = frozenset()
    removed: bool = False  # then `number` is where it was


def changed_lines(folder: Path, *, staged: bool) -> list[AddedLine]:
    """What is staged, and unless `staged`, what is unstaged or untracked too."""
    from recovery.core.git import git, head

    root = toplevel(folder)
    if root is None:
        raise UsageError(f"{folder} is not in a git repository, so it has no diff. Give the text of a proposal.")
    # Before the first commit, the base is the empty tree.
    base = head(root) or git(root, "hash-object", "-t", "tree", "--stdin")
    in_index = lines_of(git(root, "diff", *PATCH, "--cached", "--"))
    if staged:
        return in_index
    lines = lines_of(git(root, "diff", *PATCH, base.strip(), "--"))
    for file in git(root, "ls-files", "-z", "--others", "--exclude-standard").split("\0")[:-1]:
        lines += _read(file, list(enumerate(_text_of(root / file).split("\n"), 1)))
    # A line that was staged and then edited away would still be committed.
    seen = {(line.file, line.text, line.removed) for line in lines}
    return lines + [line for line in in_index if (line.file, line.text, line.removed) not in seen]


def lines_of(patch: str) -> list[AddedLine]:
    """The added and the removed lines of a patch made with `PATCH`, in its order. One that only moved is neither."""
    from unidiff.errors import UnidiffParseError
    from unidiff.patch import PatchSet

    try:
        files = PatchSet(_GIT_HEADER.sub("", patch))
    except UnidiffParseError as error:
        raise RecoverError("git gave a diff that cannot be read. Run `git diff` to see what is odd in it.") from error
    moves = Counter((row.is_added, row.value.strip()) for file in files for row in chain.from_iterable(file))
    lines = []
    for line in chain.from_iterable(map(_changes, files)):
        moves[line.removed, line.text.strip()] -= 1
        if moves[line.removed, line.text.strip()] < 0:
            lines.append(line)
    return lines


def _changes(file: "PatchedFile") -> list[AddedLine]:
    if file.target_file == "/dev/null":
        name = _path(file.source_file)
        return [] if _NOT_WRITTEN.search(name) else [AddedLine(name, 1, f"(all of {name})", removed=True)]
    name, rows = _path(file.target_file), list(chain.from_iterable(file))
    added = [(row.target_line_no or 0, row.value.rstrip("\n")) for row in rows if row.is_added]
    removed = [(row.source_line_no or 0, row.value.rstrip("\n")) for row in rows if row.is_removed]
    new = {line.number: line for line in _read(name, added)}
    old = {line.number: AddedLine(name, line.number, line.text, removed=True) for line in _read(name, removed)}
    found = (new.get(row.target_line_no or 0) if row.is_added else old.get(row.source_line_no or 0) for row in rows)
    return [line for line in found if line]


def _path(name: str) -> str:
    if name.startswith('"'):
        name = decode(codecs.decode(name[1:-1].encode(), "unicode_escape").encode("latin-1"))
    return name[2:]  # after a/ or b/


def _text_of(path: Path) -> str:
    try:
        return read_text(path) if path.lstat().st_size <= MAX_FILE_BYTES else ""
    except OSError:
        return ""


def _read(file: str, rows: list[tuple[int, str]]) -> Iterator[AddedLine]:
    """Leaves out what `recover` itself wrote: writing a rule down does not break it."""
    text = "".join(row.rstrip("\r") + "\n" for _, row in rows)
    is_prose = bool(_PROSE_FILE.search(file)) and not _MANIFEST.search(file)
    if _NOT_WRITTEN.search(file) or ((is_prose or file.endswith(".html")) and _OUR_PAGE.search(text)):
        return
    text = _OUR_ENTRY.sub(lambda entry: "\n" * entry[0].count("\n"), text)
    for (number, _), row in zip(rows, text.split("\n"), strict=False):
        if row.strip() and len(row) <= MAX_LINE:
            yield AddedLine(file, number, row, row, row) if is_prose else _code_line(file, number, row)


def _code_line(file: str, number: int, text: str) -> AddedLine:
    comment = _COMMENT.search(_STRING.sub(lambda string: "_" * len(string[0]), text))
    code = text[: comment.start()] if comment else text
    prose = text[comment.start(comment.lastindex or 0) :] if comment else ""
    if _IMPORT.search(code) or _MANIFEST.search(file):
        names = re.findall(r"\w+", code.casefold()) + re.findall(r"\w[\w.-]*", code.casefold())
        return AddedLine(file, number, text, prose, imports=frozenset(names))
    strings = (("".join(groups), closer) for *groups, closer in _STRING.findall(code))
    # One word before a colon or a bracket is a key.
    shown = [string for string, closer in strings if " " in string or not closer] + _BETWEEN_TAGS.findall(code)
    if _COPY_FILE.search(file) and not _CODE.search(bare := _TAG_OR_KEY.sub("", _PLACEHOLDER.sub("", code))):
        shown.append(bare)
    return AddedLine(file, number, text, prose, _PLACEHOLDER.sub("", "\n".join(shown)))
