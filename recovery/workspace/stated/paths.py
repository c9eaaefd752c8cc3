"""Which files of a checkout instruct agents, and which are decision records."""

import os
import re
from pathlib import Path

from recovery.core.repository import toplevel

MAX_INSTRUCTION_FILES, MAX_ADRS, MAX_SHARED = 40, 300, 2000

# Agents read these even if git ignores them.
USUAL_FILES = (
    *("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", "AGENTS.md", "AGENT.md", "GEMINI.md", "QWEN.md"),
    *(".cursorrules", ".windsurfrules", ".clinerules", ".github/copilot-instructions.md", ".junie/guidelines.md"),
)
USUAL_FOLDERS = (
    *(".claude/rules", ".cursor/rules", ".windsurf/rules", ".clinerules", ".kiro/steering", ".github/instructions"),
    *("docs/adr", "doc/adr", "docs/decisions", "adr", "decisions"),
)
# 0007-x.md and ADR-007-x.md, but not a file that is named for a date.
NUMBERED = re.compile(r"(adr[-_ ]?|)(?!\d{4}-\d\d-\d\d)(\d{1,6})(?!\d)", re.IGNORECASE)
_INSTRUCTIONS = re.compile(
    rf"(?:^|/)(?:{'|'.join(map(re.escape, USUAL_FILES))})$"
    r"|(?:^|/)(?:\.\w+/rules|\.clinerules|\.kiro/steering|\.github/instructions)/.+\.mdc?$"
)
_ADR = re.compile(r"(?i)(?:^|/)(?:(?:adrs?|(?:architecture[-_])?decisions?(?:[-_]records)?)/.+|adr[-_]?\d[^/]*)\.md$")
_SHARED = re.compile(r"-[0-9a-f]{4}\.md$")  # as `share` names its files, in whatever folder
_NO_RECORD = re.compile(r"(?i)(?:/(?:readme|index)|template[^/]*)\.md$")
_NOT_ITS_OWN = re.compile(
    r"(?i)(?:^|/)(?:tests?|__tests__|testdata|fixtures?|examples?|samples?|templates?|vendor|third[-_]party|node_modules)/"
)


def is_instructions(file: str) -> bool:
    return bool(_INSTRUCTIONS.search(file))


def is_adr(file: str) -> bool:
    return bool(_ADR.search(file)) and not _NO_RECORD.search(file) and not is_instructions(file)


def may_be_shared(file: str) -> bool:
    return bool(_SHARED.search(file)) and not _NOT_ITS_OWN.search(file) and not is_instructions(file)


def stating_files(root: Path) -> list[str]:
    """The instruction files nearest the root, then the latest decision records, committed or not. Raises `GitError`."""
    from recovery.core import git  # a reader that only compares stamps does without it

    files = {file for file in USUAL_FILES if os.path.isfile(root / file)}  # noqa: PTH113 - never raises
    if toplevel(root):
        files |= set(git.git(root, "ls-files", "-zco", "--exclude-standard", "*.md", "*.mdc", "*rules").split("\0"))
    else:
        files |= {path.relative_to(root).as_posix() for each in USUAL_FOLDERS for path in root.glob(f"{each}/*")}
    own = sorted(file for file in files if not _NOT_ITS_OWN.search(file))
    instructions = sorted(filter(is_instructions, own), key=lambda file: (file not in USUAL_FILES, file.count("/")))
    adrs = [file for file in own if is_adr(file) and not may_be_shared(file)]
    return instructions[:MAX_INSTRUCTION_FILES] + adrs[-MAX_ADRS:] + list(filter(may_be_shared, own))[-MAX_SHARED:]
