"""Which lines of a command's output tell what went wrong, and what stays the same of them the next time."""

import re

from recovery.store.carrying import MARKER
from recovery.transcripts.error_lines import ERROR, PLACE

_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
# What differs from run to run: colours, a place in a file, folders, times, ids, and numbers with their units.
_PASSING_DETAIL = re.compile(
    rf"{_COLOUR.pattern}|(?<![\w.@~/\\-]){PLACE}|(?<![^\s'\"`(=\[<])[^\s'\"`(=\[<]*[/\\](?=[\w.])"
    r"|\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b(?=[a-f]*\d)[0-9a-f]{7,}\b|\b\d\w*"
    r"|\b(?=(?:[A-Za-z_]*\d){4})\w{12,}",
)
_WORD = re.compile(r"[^\W\d]\w*")
# These follow any error, list source code, or come from the agent's client.
_SUMMARY = re.compile(
    r"^\W*(?:exit (?:code|status)|FAIL(?:\s+\S+(?:\s+[\d.]+s|\s+\[\w+ failed\])?)?$|Traceback \(|Shell cwd|Total output lines"
    r"|(?:Tests?:?|Test (?:Files|Suites):?|Found)?\s*\d+ (?:fail|error|issue|problem|pass|test)|make(?:\[\d+\])?: \*\*\* \["
    r"|\d+ [|│]|ELIFECYCLE|(?:ok|PASS|pass)\b|=== RUN|Command failed|failures:$|short test summary)"
    r"|exited with (?:code|status)|task failed|script failed|errors were emitted|aborting due to|tool_use_error",
    re.IGNORECASE,
)
_TROUBLE = re.compile(
    r"error|exception|fail|fatal|\b(?:cannot|can't|could not|couldn't|unable to|not (?:found|permitted|allowed|defined)"
    r"|no such|denied|refused|rejected|invalid|unknown|unrecognized|unexpected|undefined|missing|timed out|exceeded"
    r"|already (?:exists|in use)|ignored by|no matches|segmentation fault)\b|(?-i:\bE[A-Z]{4,}:)",
    re.IGNORECASE,
)
MAX_LINE = 400


def gist(line: str) -> str:
    """A line's words, less what differs from run to run."""
    return " ".join(_WORD.findall(_PASSING_DETAIL.sub(" ", line[:MAX_LINE]))).casefold()


def lines_of(output: str) -> dict[str, str]:
    """The distinct lines that say something of their own, as they were written, by their gist."""
    found: dict[str, str] = {}
    for line in map(str.strip, output.splitlines()):
        if MARKER not in line and not _SUMMARY.search(_plain(line)) and (key := gist(line)):
            found.setdefault(key, line)
    return found


def telling(lines: dict[str, str]) -> dict[str, str]:
    """Those in the form of an error; if none is, those that speak of trouble."""
    for pattern in (ERROR, _TROUBLE):
        if found := {key: line for key, line in lines.items() if " " in key and pattern.search(_plain(line))}:
            return found
    return {}


def _plain(line: str) -> str:
    return _COLOUR.sub("", line[:MAX_LINE])
