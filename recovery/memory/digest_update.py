"""Brings the digests level with the records. Only the records that changed are read."""

import json
from collections import defaultdict
from contextlib import suppress

from recovery.core.errors import StoreError
from recovery.core.files import stamp, write_atomically
from recovery.core.locks import locked
from recovery.memory import digest
from recovery.memory.digest_file import DigestFile, Point, SessionFacts, encode

Summary = tuple[SessionFacts, list[Point]]


def update() -> None:
    with locked("digest", timeout=600):
        # Taken first, so that a record saved from now on is noticed next time.
        signature, current = digest.signature(), digest.session_stamps()
        written = digest.read_state()["projects"]
        written = {key: value for key, value in written.items() if stamp(digest.path_of(key)) == value}
        known = {session: held for session, held in _read_known().items() if held[1] in written}
        kept = {session: held for session, held in known.items() if current.get(session) == held[0]}

        due: dict[str, list[Summary]] = {known[session][1]: [] for session in known.keys() - kept.keys()}
        unchanged = {session: project for session, (_, project) in kept.items()}
        for session in sorted(current.keys() - kept.keys()):
            if found := _summarised(session):
                due.setdefault(found[0], []).append(found[1])
                kept[session] = current[session], found[0]
        for project, summaries in due.items():
            summaries += _held(project, {session for session, owner in unchanged.items() if owner == project})
            _write(project, summaries)
            written[project] = stamp(digest.path_of(project))

        written = {project: written[project] for project in {project for _, project in kept.values()}}
        _remove_all_but({"state.json", "known.json", *(digest.path_of(project).name for project in written)})
        # The state goes last: until then the new files do not count, so a crash only repeats work.
        for name, content in (("known", kept), ("state", {"signature": signature, "projects": written})):
            write_atomically(digest.folder() / f"{name}.json", json.dumps(content).encode(), sync=False)


def _read_known() -> dict[str, tuple[str, str]]:
    """Each session's stamp and project, as the digests have them."""
    try:
        known = json.loads((digest.folder() / "known.json").read_bytes())
        return {session: (str(written), str(project)) for session, (written, project) in known.items()}
    except (OSError, ValueError, TypeError, AttributeError):
        return {}


def _summarised(session: str) -> tuple[str, Summary] | None:
    from recovery.memory.corrections import corrected
    from recovery.memory.summary import summarise
    from recovery.store.records import load

    try:
        record = load(session)
    except StoreError:
        return None  # `doctor` and search name a damaged record
    if record is None or record.report.doc:
        return None
    return record.report.project.key if record.report.project else "", summarise(corrected(record))


def _held(project: str, sessions: set[str]) -> list[Summary]:
    """These sessions as the project's digest has them; from their records if it cannot be read."""
    with suppress(OSError, ValueError, KeyError, TypeError), digest.path_of(project).open("rb") as stream:
        file = DigestFile(stream)
        items = defaultdict(list)
        for item in file.items():
            items[item["session"]].append(item)
        facts = {each["id"]: each for each in file.section("sessions")}
        return [(facts[session], items[session]) for session in sessions]
    return [found[1] for session in sessions if (found := _summarised(session))]


def _write(project: str, summaries: list[Summary]) -> None:
    from recovery.memory.places import index_places
    from recovery.memory.supersession import Statement, pair

    summaries.sort(key=lambda summary: (summary[0]["ended"], summary[0]["id"]), reverse=True)
    items = [item for _, own in summaries for item in own]
    # Sessions with no project have nothing to do with each other.
    successors = pair(map(Statement.of, items)) if project else {}
    for item in items:
        item["superseded_by"] = successors.get(item["id"])
    content = encode([facts for facts, _ in summaries], items, index_places(items))
    write_atomically(digest.path_of(project), content, sync=False)


def _remove_all_but(names: set[str]) -> None:
    for path in digest.folder().iterdir():
        if path.name not in names:
            with suppress(OSError):
                path.unlink()
