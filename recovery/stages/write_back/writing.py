"""Add a session's at-risk items to a decision log, or to a folder of ADRs. Excerpts go into one note."""

import codecs
import os
import stat
from dataclasses import dataclass
from pathlib import Path

from extractors.schema import Item
from recovery.core.encoding import decode
from recovery.core.errors import StoreError, UsageError
from recovery.core.files import write_atomically
from recovery.core.locks import locked
from recovery.stages.check import Checked, check_against
from recovery.stages.record import record
from recovery.stages.verdict import verdict
from recovery.stages.write_back.entries import (
    LOG_TITLE,
    NOTE_TITLE,
    render_adr,
    render_entry,
    render_note,
    slug_of,
    title_of,
)
from recovery.store.report import Report, SessionInfo, WriteBack
from recovery.workspace.folder import Workspace
from recovery.workspace.markers import MARKDOWN, marked
from recovery.workspace.stated.paths import NUMBERED

NOTE_FILE = "excerpts.md"  # in a folder of ADRs
NEW_FILE_MODE = 0o666  # less the umask, like any file of the user's


@dataclass(frozen=True, slots=True)
class Target:
    path: Path
    is_folder: bool

    @classmethod
    def named(cls, name: str | os.PathLike[str]) -> "Target":
        """Refuses what it can before any work is done. A link is followed, so that writing does not replace it."""
        text = os.fspath(name)
        path = Path(os.path.realpath(Path(text).expanduser()))
        is_folder = text.endswith(("/", os.sep)) or os.path.isdir(path)  # noqa: PTH112 - never raises
        if not text or not (is_folder or path.suffix.lower() in MARKDOWN):
            raise UsageError(f"Cannot write back to {text!r}. Name a .md file, or a folder with a slash at its end.")
        return cls(path, is_folder)


def write_back(report: Report, checked: Checked, target: Target, threshold: float) -> Report:
    """Write the items at risk, and give the report that says so. Its verdict is the one from before."""
    workspace = checked.workspace
    done = WriteBack(target=str(target.path))
    report = report.model_copy(update={"written_back": done})
    try:
        with locked("write-back"):
            items = report.items
            # New text shifts the weights of the lexical check, so a narrow match elsewhere can fail afterwards.
            while due := _missing([item for item in items if item.at_risk and item.id not in done.items], target):
                _add(due, report.session, target, done)
                items = _rechecked(checked, threshold)
    except (OSError, StoreError) as error:
        cause = f"{target.path}: {error.strerror}. Name another place." if isinstance(error, OSError) else error
        report.problems, report.complete = [*report.problems, f"Not written back: {cause}"], False
        return report
    if any(item.at_risk for item in report.items):
        done.warning = _warning(target, [*map(Path, done.files)] or _files(target), workspace)
    return report


def _rechecked(checked: Checked, threshold: float) -> list[Item]:
    """Bring the stored record level with a workspace that was just written to."""
    workspace = checked.workspace and Workspace(checked.workspace.root)
    return record(verdict(check_against(checked.record, workspace), threshold)).report.items


def _files(target: Target) -> list[Path]:
    return sorted(target.path.glob("*")) if target.is_folder else [target.path]


def _missing(items: list[Item], target: Target) -> list[Item]:
    """The target is read for itself, since the workspace check may not see it."""
    folder = target.path if target.is_folder else target.path.parent
    present = marked(items, folder, [file.name for file in _files(target)])
    return [item for item in items if item.id not in present]


def _add(items: list[Item], session: SessionInfo, target: Target, done: WriteBack) -> None:
    points, excerpts = [item for item in items if item.trusted], [item for item in items if not item.trusted]
    note = [render_note(excerpts, session)] if excerpts else []
    if not target.is_folder:
        _extend(target.path, LOG_TITLE, [*(render_entry(item, session) for item in points), *note], items, done)
        return
    _write_adrs(points, session, target.path, done)
    if excerpts:
        _extend(target.path / NOTE_FILE, NOTE_TITLE, note, excerpts, done)


def _extend(path: Path, heading: str, sections: list[str], items: list[Item], done: WriteBack) -> None:
    existing, mode = b"", None
    if path.exists():
        if path.is_symlink() or not (path.is_file() and os.access(path, os.W_OK)):
            raise StoreError(f"{path} is not a writable file. Make it one, or name another.")
        existing, mode = path.read_bytes(), stat.S_IMODE(path.stat().st_mode)
    if b"\0" in existing or existing.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise StoreError(f"{path} is not UTF-8 text. Convert it, or name another file.")
    newline = "\r\n" if 2 * existing.count(b"\r\n") > existing.count(b"\n") else "\n"
    added = (_lead_in(decode(existing)) if existing else f"{heading}\n\n") + "\n".join(sections)
    _write(path, existing + added.replace("\n", newline).encode(), mode, items, done)


def _lead_in(existing: str) -> str:
    """What must come between the user's text and a heading of ours."""
    text = existing.replace("\r\n", "\n")
    return "" if text.endswith("\n\n") else "\n" if text.endswith("\n") else "\n\n"


def _write_adrs(items: list[Item], session: SessionInfo, folder: Path, done: WriteBack) -> None:
    numbered = [found.groups() for path in folder.glob("*") if (found := NUMBERED.match(path.name))]
    prefix, last = max(numbered, key=lambda parts: int(parts[1]), default=("", "0000"))
    for number, item in enumerate(items, int(last) + 1):
        path = folder / f"{prefix}{number:0{len(last)}}-{_slug(item)}.md"
        _write(path, render_adr(item, session, number).encode(), None, [item], done)


def _slug(item: Item) -> str:
    slug = slug_of(title_of(item.statement), item.kind)
    return f"{slug}-{item.id}" if slug == slug_of("", item.kind) else slug


def _write(path: Path, content: bytes, mode: int | None, items: list[Item], done: WriteBack) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, content, mode=NEW_FILE_MODE if mode is None else mode)
    if mode is not None:
        path.chmod(mode)  # the umask may have taken bits away
    done.items += [item.id for item in items]
    done.files = list(dict.fromkeys([*done.files, str(path)]))


def _warning(target: Target, written: list[Path], workspace: Workspace | None) -> str:
    if workspace is None:
        return "The workspace is gone, so these will not count as written down. Name it with --workspace."
    root = workspace.root.resolve()
    if not target.path.is_relative_to(root):
        return f"{target.path} is outside the workspace, so it will not count as written down. Move it into {root}."
    kept = set(Workspace(root).files)  # a new look: the files were not there before
    if not any(file.relative_to(root).as_posix() in kept for file in written):
        return f"{target.path} is git-ignored or hidden, so it will not count as written down. Add it to git."
    return ""
