"""Read the instruction files and decision records as they are on disk, and date their lines by the history."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from recovery.core import git
from recovery.core.files import read_text
from recovery.core.generated import is_generated
from recovery.core.redaction import redactor
from recovery.core.repository import repository_at
from recovery.workspace.stated.adrs import adr_in, with_successors
from recovery.workspace.stated.instructions import rules_in
from recovery.workspace.stated.paths import USUAL_FILES, is_adr, is_instructions
from recovery.workspace.stated.shared import deleted, shared_in, withdrawal
from recovery.workspace.stated.statement import Stated

MAX_RULES = 400
MAX_FILE_BYTES = 200_000
_EDITS = 1000  # the commits to these files that are looked at


def stated_in(root: Path, files: Sequence[str], shared_to: Collection[str] = ()) -> list[Stated]:
    """Redacted, and each once, though several files have it. Raises `GitError`.

    `shared_to` are the folders into which this store has shared: only it needs to know what was deleted there.
    """
    redact, first_written = redactor(), _first_written(root, files) if files else {}
    rules: dict[str, Stated] = {}
    adrs = []
    now = datetime.now(UTC).isoformat()
    gone = {point: withdrawal(point, redact(file), "deleted", now) for point, file in deleted(root, shared_to).items()}
    for file in files:
        text = read_text(root / file, max_bytes=MAX_FILE_BYTES).replace("\r\n", "\n").replace("\r", " ")
        redacted = redact(text)
        raw = dict(zip(redacted.split("\n"), text.split("\n"), strict=False))
        written = _dating(first_written, raw, root / file)
        if is_instructions(file):
            for rule in rules_in(file, redacted, written):
                rules.setdefault(rule.id, rule)
        elif shared := shared_in(file, redacted, written):
            gone[shared.point] = withdrawal(shared.point, file, "withdrawn", written(redacted.split("\n")))
            adrs += [shared.adr] if shared.adr else []
        elif is_adr(file) and not is_generated(text) and (adr := adr_in(file, redacted, written)):
            adrs.append(adr)
    ended = {adr.stated.id for adr in adrs if adr.over}  # two branches may each have added a copy
    records = {
        each.id: each for each in reversed(with_successors([it for it in adrs if it.over or it.stated.id not in ended]))
    }
    withdrawn = [gone[point] for point in sorted(gone.keys() - {each.shared for each in records.values()})]
    return [*records.values(), *withdrawn, *[*rules.values()][:MAX_RULES]]


def _dating(first_written: dict[str, int] | None, raw: dict[str, str], path: Path) -> Callable[[Sequence[str]], str]:
    """Lines are as old as the youngest of them, and one that was never committed is as old as its file."""
    saved = 0
    with suppress(OSError):
        saved = int(path.stat().st_mtime)

    def written(lines: Sequence[str]) -> str:
        if first_written is None:
            return ""
        time = max((first_written.get(raw.get(line, line).strip(), saved) for line in lines), default=0)
        return datetime.fromtimestamp(time, UTC).isoformat() if time else ""

    return written


def _first_written(root: Path, files: Sequence[str]) -> dict[str, int] | None:
    """When each line first entered any of the files, so that moving a rule does not make it new. 0 is unknown.

    None for a partial clone, which lacks the old versions.
    """
    if not (repository := repository_at(root)):
        return {}
    if any(repository.shared.glob("objects/pack/*.promisor")):
        return None
    options = ["-p", "-U0", "--root", "--no-renames", "--no-ext-diff", "--no-textconv", "--no-color", "--no-follow"]
    paths = [f":(literal){file}" for file in dict.fromkeys([*files, *USUAL_FILES])]
    log = git.history(root, "log", f"-{_EDITS + 1}", "--format=%x00%at %P", *options, "--", *paths).split("\0")[1:]
    times: dict[str, int] = {}
    for commit in log:
        head, *lines = commit.split("\n")
        time, *parents = head.split()
        known = time.isdigit() and len(time) <= 10 and (parents or not repository.is_shallow())
        for text in (line[1:].strip() for line in lines if line.startswith("+")):
            times[text] = min(times.get(text, 1 << 40), int(time) if known else 0)
    if len(log) > _EDITS:  # a line that was not seen may be older than all that were
        for file in files:
            for line in read_text(root / file, max_bytes=MAX_FILE_BYTES).split("\n"):
                times.setdefault(line.strip(), 0)
    return times
