"""What a command line runs, and when two lines are the same command."""

import re

from recovery.workspace.commands import LAUNCHER

_PIECE = re.compile(r"""(?:"[^"]*"?|'[^']*'|[^;|&]|(?<=>)&|&(?=>))+""")
_AROUND = re.compile(rf"^[\s($\\]*(?:{LAUNCHER} +)*|\s*(?:\d?>&\d|[\d&]?>>? ?\S+)")
_FOLDERS = re.compile(r"(?<![^\s='\"])(?:~|[A-Za-z]:)?[/\\]\S*[/\\](?=\S)|(?<=^git) -C \S+")
_LOOKS = re.compile(
    r"(?:cd|echo|printf|true|sleep|pwd|export|cat|ls|nl|head|tail|tee|wc|sort|uniq|cut|tr|awk|grep|rg|find|which|sed(?! -i)"
    r"|git (?:status|diff|log|show|grep|blame|rev-parse|ls-files)|gh (?:pr|run|issue) (?:view|diff|list|checks))(?!\S)"
)


def simple_commands(line: str) -> list[str]:
    """The commands of a chain or pipe, less their launchers, redirections and absolute folders."""
    parts = (" ".join(_FOLDERS.sub("", _AROUND.sub("", piece)).split()) for piece in _PIECE.findall(line))
    return [part for part in parts if part]


def doing(parts: list[str]) -> list[str]:
    """Those that do more than look or print."""
    return [part for part in parts if not _LOOKS.match(part)]


def essence(parts: list[str]) -> list[str]:
    """What a line is run for: what it does, or else the first thing that it looks at."""
    return doing(parts) or [part for part in parts if not part.startswith(("cd ", "echo "))][:1]
