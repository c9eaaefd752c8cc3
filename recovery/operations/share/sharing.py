"""Add a file for each point that has none, and mark those whose point no longer stands."""

import os
import posixpath
from collections.abc import Collection, Iterable
from os import PathLike
from pathlib import Path

from recovery.core import git
from recovery.core.encoding import decode
from recovery.core.errors import GitError, StoreError, UsageError
from recovery.core.files import read_text, write_atomically
from recovery.core.locks import locked
from recovery.core.repository import toplevel
from recovery.memory import database, events, repository, write
from recovery.memory.lookup import dismissed_items
from recovery.memory.projects.identity import project_key
from recovery.memory.standing import Standing, standing
from recovery.operations.share.choosing import retells_session, shareable
from recovery.operations.share.house_style import house_style, usual_folder
from recovery.stages.write_back.entries import slug_of, title_of
from recovery.stages.write_back.writing import NEW_FILE_MODE
from recovery.views.markdown.decision_record import Shareable, render_record, with_status
from recovery.views.results.share import Shared, SharedFile
from recovery.workspace.stated import shared as files
from recovery.workspace.stated.paths import MAX_SHARED, NUMBERED, may_be_shared, stating_files


def share(
    path: str | PathLike[str] | None = None,
    *,
    dry_run: bool = False,
    only: Iterable[str] = (),
    project: str | PathLike[str] = ".",
) -> Shared:
    """Write the standing points of the project in a folder into its repository, a Markdown file each. It commits nothing.

    `path` is the folder for new files; left out, it is where the repository keeps its decision records.
    With `only`, just the points with these ids, or their starts, are added.
    """
    here = Path(project).resolve()
    if not (root := toplevel(here)):
        raise UsageError(f"{here} is not in a git repository. Run `recover share` in the project's checkout.")
    with locked("write-back"):
        memory = standing(project_key(here))
        memory.look_at_repository()
        if memory.behind:
            raise GitError(memory.behind) if memory.repository_problem else StoreError(memory.behind)
        sharing = _Sharing(memory, root.resolve(), here / Path(path).expanduser() if path else None, dry_run)
        points = shareable(memory, root)
        ids = [each.id for each in points]
        wanted = {events.whole_id(each, ids, "point to share", "recover share --dry-run --json") for each in only}
        sharing.plan(points, wanted)
        if not dry_run:
            sharing.carry_out()
    return sharing.result


class _Sharing:
    def __init__(self, memory: Standing, root: Path, folder: Path | None, dry_run: bool) -> None:
        self.memory, self.root, listed = memory, root, stating_files(root)
        read = ((file, files.shared_in(file, read_text(root / file).replace("\r\n", "\n"))) for file in listed)
        # Two branches that number their records may each have added a file for one point.
        self.copies = [(file, found) for file, found in read if found]
        self.present = {found.point: (file, found) for file, found in self.copies}
        usual = usual_folder(root, listed, [file for file, _ in self.present.values()])
        self.folder = _inside(root, folder or root / usual)
        self.result = Shared(self.folder, dry_run, unread=memory.unread_count(), files=len(self.copies))
        self.texts: dict[str, str] = {}
        self.ways = memory.giving_way()

    def plan(self, points: list[Shareable], only: Collection[str]) -> None:
        disputed = {link.earlier for link in self.memory.disputes()}
        style, stated = house_style(self.root / self.folder), self.memory.every_stated()
        places = {each.id: each.place for each in stated if each.source == "adr" and not each.withdrawn}
        places |= {point: file for point, (file, _) in self.present.items()}
        # A point is there already if one that it repeats is, or if `--write-back` put it there.
        places = {self._shown(key): file for key, file in places.items()} | places
        with database.reading() as rows:
            gone = files.deleted(self.root, [self.folder, *repository.shared_to(rows, self.memory.project)])
            written_back = {key for (key,) in rows.execute("SELECT id FROM stated WHERE source = 'adr'")}
        gone = {self._shown(key): file for key, file in gone.items()}
        number = style.last
        for point in points:
            if point.id in self.present:
                self._refresh(point)
            elif point.id in places or point.id in written_back:
                self.result.unchanged += 1
            elif point.id in gone:
                self.result.kept.append(SharedFile(point.id, gone[point.id], point.title, "deleted there"))
            elif not only and point.id in disputed:
                # The team would get the rule as settled, and nothing of what speaks against it.
                self.result.held.append(SharedFile(point.id, "", point.title, "disputed"))
            elif not only or point.id in only:
                number += 1
                start = f"{style.prefix}{number:0{style.digits}}" if style.digits else point.date or "undated"
                # With its id in the name, two branches never add different files at one path.
                name = f"{start}-{slug_of(point.title, point.kind)}-{point.id[:4]}.md"
                places[point.id] = file = posixpath.normpath(f"{self.folder}/{name}")
                self.texts[file] = files.with_marker(render_record(point, style.manner, number), point.id, point.kind)
                note = "retells the session" if retells_session(point) else ""
                self.result.added.append(SharedFile(point.id, file, point.title, note))
        if len(self.copies) + len(self.result.added) > MAX_SHARED:
            raise UsageError(f"That makes over {MAX_SHARED:,} files, and no more are read. Choose some with --only.")
        self._retire(places, {each.id for each in points}.difference(places, gone, written_back))

    def carry_out(self) -> None:
        with database.reading() as rows:
            is_known = self.folder in repository.shared_to(rows, self.memory.project)
        if self.result.added and not is_known:
            write.append(events.SHARED, self.memory.project, {"folder": self.folder})
        new = {each.file for each in self.result.added}
        for file, text in self.texts.items():
            path = self.root / file
            if path.is_symlink() or (file in new and path.exists()):
                raise StoreError(f"{path} is in the way. Move it, and share again.")
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                mode = NEW_FILE_MODE if file in new else path.stat().st_mode & 0o777
            except OSError as error:
                raise StoreError(f"Cannot write {path} ({error.strerror}). Name another folder.") from error
            write_atomically(path, text.encode(), mode=mode)

    def _refresh(self, point: Shareable) -> None:
        """The user's correction goes into a file that nobody has edited. Anything else that differs is left."""
        file, found = self.present[point.id]
        if found.edited or not found.adr or found.adr.over:
            self.result.kept.append(SharedFile(point.id, file, point.title, "changed there"))
            return
        number = NUMBERED.match(posixpath.basename(file))
        manner = house_style((self.root / file).parent).manner
        text = files.with_marker(render_record(point, manner, int(number[2]) if number else 0), point.id, point.kind)
        if not point.corrected or files.same_point(text, read_text(self.root / file)):
            self.result.unchanged += 1
        elif files.is_untouched(read_text(self.root / file)):
            self.texts[file] = text
            self.result.updated.append(SharedFile(point.id, file, point.title, "corrected"))
        else:
            self.result.kept.append(
                SharedFile(point.id, file, point.title, "edited there: add your correction by hand")
            )

    def _retire(self, places: dict[str, str], withheld: Collection[str]) -> None:
        dismissed = self.memory.dismissed() | dismissed_items()
        for file, found in self.copies:
            if not found.adr or found.adr.over:
                continue
            key = found.adr.stated.id
            if (last := self._last(key)) in withheld:
                continue
            if self._shown(key) != last or key in dismissed:
                successor = "" if key in dismissed else places.get(last, "")
                relative = successor and posixpath.relpath(successor, posixpath.dirname(file) or ".")
                self.texts[file] = with_status(decode((self.root / file).read_bytes()), relative)
                note = "superseded" if successor else "deprecated"
                self.result.updated.append(SharedFile(found.point, file, title_of(found.adr.stated.statement), note))

    def _shown(self, key: str) -> str:
        new, relation = self.ways.get(key, (key, ""))
        return new if relation == "repeats" else key

    def _last(self, key: str) -> str:
        """What stands in its place, after any number of changes."""
        seen = {key}
        while key in self.ways and (key := self.ways[key][0]) not in seen:
            seen.add(key)
        return key


def _inside(root: Path, folder: Path) -> str:
    """From the top of the repository. A link is followed first, so that nothing is written outside it."""
    real = Path(os.path.realpath(folder))
    if not real.is_relative_to(root) or ".git" in real.relative_to(root).parts:
        raise UsageError(f"{folder} is outside the repository's files. Name a folder in {root}.")
    if real.is_file() or real.suffix.lower() == ".md":
        raise UsageError(f"{folder} is a file. Each point gets one of its own, so name a folder.")
    name = real.relative_to(root).as_posix()
    if not may_be_shared(f"{name}/a-0000.md"):
        raise UsageError(f"Files in {name} are not read as the project's decisions. Name another folder.")
    if git.is_ignored(root, f"{name}/a-0000.md"):
        raise UsageError(f"git ignores {name}, so the team would not get the files. Name another folder.")
    return name
