"""One indexing run, stage by stage. A run that finds nothing new imports nothing heavy."""

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from recovery.core.config import load_config
from recovery.core.errors import StoreError, UsageError
from recovery.core.files import resolved
from recovery.core.home import home, records_folder
from recovery.core.ids import digest
from recovery.core.locks import BusyError, locked
from recovery.core.options import Options
from recovery.memory import scratch, sync, write
from recovery.memory.standing import unread_everywhere
from recovery.operations.index import rechecks, seen_files, sources, unplaced
from recovery.operations.index.pool import Failure, Pool
from recovery.operations.index.seen_files import SeenFile
from recovery.operations.index.sources import Source
from recovery.operations.redact_again import redact_store
from recovery.search.index import location
from recovery.transcripts.discovery.scope import Scope
from recovery.views.results.index import Progress, Summary

if TYPE_CHECKING:
    from recovery.search.index.session_rows import SessionRows
    from recovery.stages.model.stage import ModelStage

_WAIT_FOR_OTHER_RUN_SECONDS = 3600
_LEVEL = "index level"  # how the store looked when the index was last found sound and current
_LEVEL_SECONDS = 30 * 86400
_SETTLED = "projects settled"  # it asks git about every project, so not in every run
_SETTLED_SECONDS = 3600


def index(
    paths: Iterable[str | os.PathLike[str]] = (),
    options: Options | None = None,
    *,
    jobs: int | None = None,
    rebuild: bool = False,
    stage: "ModelStage | None" = None,
    progress: Progress = lambda *_: None,
) -> Summary:
    """Store and index the sessions at these paths, or with none, every agent's. One bad file does not stop it.

    `rebuild` makes the index anew from the records, and reads no transcript but those at `paths`.
    `stage`, from `model_reading.open_stage`, is for caps other than the default.
    """
    options, named = options or Options(), [Path(path) for path in paths]
    if options.workspace and not options.workspace.is_dir():
        raise UsageError(
            f"{options.workspace} is not a folder. Give --workspace the folder that the sessions worked in."
        )
    if options.model != "offline" and not stage:
        from recovery.operations.index.model_reading import open_stage

        stage = open_stage(options)
    with locked("indexer", timeout=_WAIT_FOR_OTHER_RUN_SECONDS), closing(Pool(jobs)) as pool:
        run = _Run(options, pool, progress)
        try:
            redact_store()
            with write.batch():
                if named or not rebuild:
                    run.store_all(named)
                    run.place(named)
                    run.recheck()
                if stage:
                    from recovery.operations.index.model_reading import read_best

                    read_best(run.transcripts(), options, stage, run.summary)
            run.bring_index_level(rebuild=rebuild)
            run.summary.unread = unread_everywhere()
        except StoreError as error:  # such as a full disk: what was stored until then is still told
            run.summary.problem(home(), error)
    return run.summary


def index_within(paths: Iterable[str | os.PathLike[str]], seconds: float) -> tuple[Summary, list[str]]:
    """Store and index transcripts offline, on one core. Also returns the paths to try again later.

    Reading stops when the time is up, even in mid-file; one write to the index may follow.
    """
    deadline = time.monotonic() + seconds
    wanted = {os.path.abspath(path): os.fspath(path) for path in paths}  # noqa: PTH100
    try:
        with locked("indexer", timeout=0), closing(Pool(1, deadline)) as pool, write.batch():
            run = _Run(Options(), pool, lambda *_: None)
            run.store(map(Source, wanted))
    except BusyError:
        return Summary(), list(wanted.values())
    if run.changed and time.monotonic() < deadline:  # else the next search takes them up
        from recovery.search.index.updating import Index

        try:
            run.summary.notes += Index().update(run.changed)[1]
        except StoreError as error:
            run.summary.problem(home(), error)
    return run.summary, [given for path, given in wanted.items() if path not in run.settled]


class _Run:
    def __init__(self, options: Options, pool: Pool, progress: Progress) -> None:
        self.options, self.pool, self.progress = options, pool, progress
        self.summary, self._seen = Summary(), seen_files.load()
        self.settled: set[str] = set()  # the files that need no other try
        self.changed: set[str] = set()
        self._met: set[str] = set()
        self._workspace = str(resolved(options.workspace)) if options.workspace else ""
        self._exclusions = digest(*load_config().exclude)

    def store_all(self, named: list[Path]) -> None:
        _remove_drafts()
        if named or self.options.workspace:
            # A workspace alone stands for its own sessions: the rest of the machine's did not run in it.
            former = self._former_folders(named)
            found = {path: list(sources.at(path)) for path in named or [Path(self._workspace)] if path not in former}
            for path in (path for path in named if path in found and not found[path]):
                self.summary.problem(path, "No session ran here, and it holds no transcript. Check the path.")
            self.store(source for each in found.values() for source in each)
            return
        # aider and SpecStory write inside projects, some of which only the first pass brings to light.
        for _ in range(2):
            self.store(sources.on_this_machine(rechecks.project_folders() | set(Scope(Path.cwd()).folders)))
            if not self.changed:
                break
        seen_files.drop(path for path in self._seen.keys() - self._met if not os.access(path, os.F_OK))

    def store(self, found: Iterable[Source]) -> None:
        stored = {path.stem for path in records_folder().glob("*.jsonl")}
        due: dict[Source, tuple[str, int]] = {}
        for source in found:
            if source.path not in self._met:
                self._met.add(source.path)
                stamp, size = source.stamp()
                if not self._count_if_known(source, stamp, stored):
                    due[source] = stamp, size
        if due:
            self._index_while_reading(self._read(due))

    def place(self, named: list[Path]) -> None:
        """Give their projects to the sessions whose folder is gone, and count those that are left."""
        if scratch.put(_SETTLED, True, _SETTLED_SECONDS, replace=False):
            write.settle_projects()
        told = {each.session: Path(self._workspace) for own in self._former_folders(named).values() for each in own}
        homes = unplaced.homes() | told
        tasks = [
            (session, replace(self.options, workspace=homes[session]))
            for session in sorted(homes, key=homes.__getitem__)
        ]
        for done, ((session, _), answer) in enumerate(self.pool.run("place", tasks), 1):
            self.progress("Placing sessions", done, len(tasks))
            if isinstance(answer, Failure):
                self.summary.problem(records_folder() / f"{session}.jsonl", answer.reason)
            else:
                self.summary.placed += answer
        self.summary.unplaced_folders = unplaced.described()
        self.summary.unplaced = sum(each["sessions"] for each in self.summary.unplaced_folders)

    def _former_folders(self, named: list[Path]) -> dict[Path, list[unplaced.Stray]]:
        """With --workspace, a path may be a folder that is gone, and then it stands for the sessions that ran in it."""
        gone = [path for path in named if self._workspace and not os.path.lexists(path)]
        strays = {Path(cwd): own for cwd, own in unplaced.strays().items()} if gone else {}
        return {path: strays[path] for path in gone if path in strays}

    def recheck(self) -> None:
        heads = rechecks.overtaken()
        tasks = [(session, self.options) for session in heads]
        for done, ((session, _), answer) in enumerate(self.pool.run("recheck", tasks), 1):
            self.progress("Checking again", done, len(tasks))
            if isinstance(answer, Failure):
                self.summary.problem(records_folder() / f"{session}.jsonl", answer.reason)
            else:
                self.summary.rechecked += answer
                rechecks.note_checked(session, heads[session])

    def transcripts(self) -> dict[str, str]:
        """The file of each session that this run met."""
        seen = {path: self._seen[path] for path in sorted(self._met & self._seen.keys())}
        originals_last = sorted(seen, key=lambda path: seen[path].outcome != "skipped")
        return {session: path for path in originals_last for session in seen[path].sessions}

    def bring_index_level(self, *, rebuild: bool) -> None:
        truth = sync.version()
        if not rebuild and scratch.get(_LEVEL) == truth + location.index_stamp():
            return
        from recovery.operations.index.upkeep import bring_level
        from recovery.search.index.updating import LEFT_OUT

        scratch.put(_LEVEL, "", 0)
        try:
            lacks = bring_level(self.pool, self.summary, self.progress, rebuild=rebuild)
        except StoreError as error:
            self.summary.problem(home(), error)
            return
        for lack in lacks:
            if lack.startswith(LEFT_OUT):
                self.summary.problem(records_folder(), lack)
            else:
                self.summary.notes.append(lack)
        if not lacks:
            scratch.put(_LEVEL, truth + location.index_stamp(), _LEVEL_SECONDS)

    def _index_while_reading(self, prepared: Iterator["SessionRows"]) -> None:
        if first := next(prepared, None):
            from recovery.search.index.updating import Index

            with suppress(StoreError):  # the records matter more, and the index is repaired afterwards
                Index().add(chain([first], prepared))
        for _ in prepared:
            pass

    def _count_if_known(self, source: Source, stamp: str, stored: set[str]) -> bool:
        seen = self._seen.get(source.path)
        if not seen or seen.stamp != stamp or not stored.issuperset(seen.sessions):
            return False
        if self._workspace not in ("", seen.workspace) or seen.exclusions not in ("", self._exclusions):
            return False
        if seen.outcome in ("failed", "skipped") and source.named:
            return False
        if seen.outcome == "failed":
            self.summary.count(source.path, "skipped", f"unchanged since it failed: {seen.reason}")
        elif seen.outcome == "skipped":
            self.summary.count(source.path, "skipped", seen.reason)
        else:
            self.summary.count(source.path, "unchanged")
        self.settled.add(source.path)
        return True

    def _read(self, due: dict[Source, tuple[str, int]]) -> Iterator["SessionRows"]:
        # The largest first, so that no core is left with one at the end.
        tasks = [(source, self.options) for source in sorted(due, key=lambda source: -due[source][1])]
        self.progress("Reading transcripts", 0, len(tasks))
        for done, ((source, _), answer) in enumerate(self.pool.run("store_file", tasks), 1):
            self.progress("Reading transcripts", done, len(tasks))
            if isinstance(answer, Failure):  # not the file's fault, so the next run tries again
                self.summary.count(source.path, "failed", answer.reason)
                continue
            self.summary.count(source.path, answer.outcome, answer.reason)
            self.changed.update(answer.changed)
            self.summary.sessions = len(self.changed)
            self.settled.add(source.path)
            exclusions = self._exclusions if answer.excluded else ""
            self._seen[source.path] = SeenFile(
                due[source][0], self._workspace, exclusions, answer.outcome, answer.reason, answer.sessions
            )
            seen_files.note(source.path, self._seen[source.path])
            yield from answer.prepared


def _remove_drafts() -> None:
    """Those that a killed writer left. A live one holds the lock."""
    for draft in records_folder().glob(".*.jsonl.*.tmp"):
        with locked(f"records-{draft.name[1]}"), suppress(OSError):
            draft.unlink()
