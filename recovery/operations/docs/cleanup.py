"""The script that removes imported files. It is written for the user to read and run; nothing here runs it."""

import os
import re
import shlex
from pathlib import Path
from typing import NamedTuple

from recovery.core.files import delete, write_atomically
from recovery.core.home import cache_folder
from recovery.core.ids import digest

_FOR_PEOPLE = re.compile(
    r"(?i)(?:readme|licen[cs]e|copying|notice|contributing|changelog|security|code.of.conduct)(?![a-z])"
)
_FOR_AGENTS = re.compile(
    r"(?i)/(?:(?:agents?|claude|gemini|qwen|skill)(?:\.\w+)?\.md|[^/]*instructions\.md|[^/]*\.mdc)$"
    r"|/\.(?:agents|claude|clinerules|codex|cursor|gemini|github|kiro|opencode|pi|roo|windsurf)/"
)
_FOR_TESTS = re.compile(r"(?i)_*(?:tests?|test[-_]?data|fixtures?|snapshots?|golden|e2e)_*")
_PREAMBLE = r"""#!/bin/sh
# Removes the files that `recover docs import` stored. Read it, then run it with sh.
# A file that has changed since is kept. To remove one that is commented out, delete the # before it.

nl='
'
status=0
sha256() { if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi; }
remove() {
  [ -e "$2" ] || return 0
  if [ -f "$2" ] && [ ! -L "$2" ] && [ "$(sha256 <"$2" | cut -c 1-64)" = "$1" ]; then
    rm -- "$2" && printf 'Removed %s\n' "$2" || status=1
  else
    printf 'Kept, as it is not what was imported: %s\n' "$2"
  fi
}
"""


class Original(NamedTuple):
    path: Path
    sha256: str
    kept_because: str


def reason_to_keep(path: Path, root: Path, *, stored_whole: bool) -> str:
    if not stored_whole:
        return "part of it is redacted or forgotten in the store"
    if _FOR_PEOPLE.match(path.name):
        return "people look for it in the repository"
    if any(map(_FOR_TESTS.fullmatch, (path.relative_to(root) if path.is_relative_to(root) else path).parent.parts)):
        return "tests may read it"
    return "agents or tools read it where it is" if _FOR_AGENTS.search(path.as_posix()) else ""


def write_script(originals: list[Original]) -> Path:
    """Named by its content, so that what the user has read is what they run."""
    lines = [_PREAMBLE]
    for path, sha256, kept_because in sorted(originals, key=lambda each: each.kept_because):
        # On one line, or the rest of a name would escape from a comment.
        command = f"remove {sha256} " + shlex.quote(path.as_posix()).replace("\n", "'\"$nl\"'")
        lines.append(f"# {command}  # kept: {kept_because}" if kept_because else command)
    content = "\n".join([*lines, "", 'exit "$status"', ""])
    script = _folder() / f"cleanup-{digest(content)}.sh"
    write_atomically(script, os.fsencode(content))
    return script


def withdraw_scripts() -> None:
    """For when a stored doc is replaced: an earlier script vouches for a version that the store no longer has."""
    delete(_folder())


def _folder() -> Path:
    return cache_folder("cleanup")  # `forget` empties the caches, so no script outlives a doc
