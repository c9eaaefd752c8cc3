"""Whose session a file holds and where it ran, without reading the conversation. One function a location."""

import os
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from recovery.core.encoding import decode
from recovery.core.files import read_text
from recovery.transcripts.decoding.values import Json, as_object, as_objects, as_text
from recovery.transcripts.discovery.peek import document, field, last_bytes, opening, opening_with, parse, rows

_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


class Head(NamedTuple):
    native_id: str = ""
    cwd: str = ""
    alias: str = ""  # a hash or slug of the folder, from an agent that records no cwd
    modified: float = 0  # set for a session in a database, where the file's time says nothing of it


def claude_code(path: Path) -> Iterator[Head]:
    data = opening_with(path, "cwd")
    # A fork opens with its parent's records, so the file's name is the better witness.
    yield Head(path.stem if _UUID.fullmatch(path.stem) else field(data, "sessionId"), field(data, "cwd"))


def codex(path: Path) -> Iterator[Head]:
    data = opening(path)
    if re.search(rb'"source"\s*:\s*\{\s*"subagent"', data):
        return
    cwd = field(data, "cwd")
    if not cwd:
        data = opening(path, 256 << 10)
        old_format = re.search(rb"<cwd>(.*?)</cwd>", data)
        cwd = as_text(parse(b'"%b"' % old_format[1])) if old_format else field(data, "cwd")
    yield Head(field(data, "id"), cwd)


def gemini(path: Path) -> Iterator[Head]:
    data = opening(path)
    cwd = read_text(path.parent.parent / ".project_root", follow_links=True).strip()
    yield Head(field(data, "sessionId"), cwd, field(data, "projectHash"))


def opencode(path: Path) -> Iterator[Head]:
    # A session's own time can lag behind its messages'.
    query = """select id, directory,
        max(time_updated, coalesce((select max(time_created) from message where session_id = session.id), 0))
        from session where parent_id is null"""
    for native_id, folder, milliseconds in rows(path, query):
        yield Head(as_text(native_id), as_text(folder), modified=_seconds(milliseconds))


def copilot(path: Path) -> Iterator[Head]:
    data = opening_with(path, "cwd")
    window = editor_folder(path.parents[2]) if path.parent.name == "transcripts" else ""
    yield Head(field(data, "sessionId") or path.parent.name, field(data, "cwd") or window)


def pi(path: Path) -> Iterator[Head]:
    data = opening(path)
    yield Head(field(data, "id"), field(data, "cwd"))


def vscode(path: Path) -> Iterator[Head]:
    yield Head(path.stem, editor_folder(path.parent.parent))


def cursor(path: Path) -> Iterator[Head]:
    project = next(folder.parent for folder in path.parents if folder.name == "agent-transcripts")
    yield Head(path.stem, alias=project.name.lower())


def cursor_database(path: Path) -> Iterator[Head]:
    """The conversations are in one database. Since Cursor 3 it lists them too; before, each workspace listed its own."""
    storage = path.parent.parent / "workspaceStorage"
    listed = [
        (entry, listing.parent.name)
        for listing in storage.glob("*/state.vscdb")
        for entry in _composers(listing, "composer.composerData")
    ]
    listed += [(entry, "") for entry in _composers(path, "composer.composerHeaders")]
    query = "select value, composerId, workspaceId, coalesce(lastUpdatedAt, createdAt), isSubagent from composerHeaders"
    listed += [
        (as_object(parse(value)) | {"composerId": key, "lastUpdatedAt": time, "subagentInfo": sub}, as_text(workspace))
        for value, key, workspace, time, sub in rows(path, query)
    ]
    found = {}
    for entry, workspace in listed:
        named = as_object(entry.get("workspaceIdentifier"))
        folder = as_text(as_object(named.get("uri")).get("fsPath"))
        folder = folder or editor_folder(storage / (workspace or as_text(named.get("id"))))
        key, modified = as_text(entry.get("composerId")), _seconds(entry.get("lastUpdatedAt") or entry.get("createdAt"))
        if not (entry.get("subagentInfo") or entry.get("isDraft")):
            found[key] = Head(key, folder, modified=modified)
    yield from found.values()


def _composers(database: Path, key: str) -> list[Json]:
    values = rows(database, "select value from ItemTable where key = ?", key)
    return [entry for (value,) in values for entry in as_objects(as_object(parse(value)).get("allComposers"))]


def cursor_store(path: Path) -> Iterator[Head]:
    yield Head(path.parent.name, alias=path.parents[1].name)


def cline_cli(path: Path) -> Iterator[Head]:
    native_id = path.name.removesuffix(".messages.json")
    yield Head(native_id, field(opening_with(path.with_name(f"{native_id}.json"), "cwd"), "cwd"))


def cline(path: Path) -> Iterator[Head]:
    history = path.parents[2] / "state/taskHistory.json"
    folders = _task_folders(history, history.stat().st_mtime_ns) if history.is_file() else {}
    yield Head(path.parent.name, folders.get(path.parent.name, ""))


def roo(path: Path) -> Iterator[Head]:
    yield Head(path.parent.name, as_text(as_object(document(path.with_name("history_item.json"))).get("workspace")))


def droid(path: Path) -> Iterator[Head]:
    data = opening_with(path, "cwd")
    if not field(data.partition(b"\n")[0], "callingSessionId"):
        yield Head(field(data, "id"), field(data, "cwd"))


def kiro(path: Path) -> Iterator[Head]:
    metadata = kiro_metadata(path)
    if not metadata["parent_session_id"]:
        yield Head(metadata["session_id"], metadata["cwd"])


def kiro_metadata(log: Path) -> dict[str, str]:
    """What the file beside a log says of it, under the CLI's names."""
    if log.name == "messages.jsonl":
        fields = as_object(document(log.with_name("session.json")))
        folders = fields.get("workspacePaths")
        fields |= {"session_id": fields.get("id"), "cwd": folders[0] if isinstance(folders, list) and folders else ""}
    else:
        fields = as_object(document(log.with_suffix(".json")))
    return {key: as_text(fields.get(key)) for key in ("session_id", "cwd", "title", "created_at", "parent_session_id")}


def kiro_database(path: Path) -> Iterator[Head]:
    for native_id, folder, milliseconds in rows(path, "select conversation_id, key, updated_at from conversations_v2"):
        yield Head(as_text(native_id), as_text(folder), modified=_seconds(milliseconds))


def kimi(path: Path) -> Iterator[Head]:
    if folder := kimi_folder(path):
        state = kimi_state(folder)
        yield Head(folder.name, as_text(state.get("workDir") or state.get("cwd")), folder.parent.name)


def kimi_folder(wire: Path) -> Path | None:
    """The session's own, if the file is where Kimi wrote it."""
    return next((folder for folder in wire.parents[:3] if folder.parent.parent.name == "sessions"), None)


def kimi_state(folder: Path) -> Json:
    return as_object(document(folder / "state.json"))


def grok(path: Path) -> Iterator[Head]:
    summary = grok_summary(path)
    info = as_object(summary.get("info"))
    if not as_text(summary.get("session_kind")).startswith("subagent"):
        yield Head(as_text(info.get("id")), as_text(info.get("cwd")) or unquote(path.parents[1].name))


def grok_summary(history: Path) -> Json:
    return as_object(document(history.with_name("summary.json"))) if history.name == "chat_history.jsonl" else {}


def antigravity(path: Path) -> Iterator[Head]:
    """The history of prompts names the workspace. Failing that, the first command names its folder."""
    if path.parent.parent.name != ".system_generated":
        yield Head()
        return
    folder = path.parents[2]
    prompts = last_bytes(folder.parent.parent / "history.jsonl", 1 << 20).split(b"\n")
    cwd = next((field(line, "workspace") for line in prompts if os.fsencode(folder.name) in line), "")
    cwd = cwd or field(opening(path, 256 << 10), "Cwd")
    yield Head(folder.name, as_text(parse(cwd)) if cwd.startswith('"') else cwd)


def goose(path: Path) -> Iterator[Head]:
    query = """select id, working_dir, strftime('%s', updated_at) * 1000 from sessions
        where session_type not in ('sub_agent', 'hidden')"""
    for native_id, folder, milliseconds in rows(path, query):
        yield Head(as_text(native_id), as_text(folder), modified=_seconds(milliseconds))


def amp(path: Path) -> Iterator[Head]:
    data = opening(path) + last_bytes(path, 64 << 10)
    if not field(data, "mainThreadID"):
        yield Head(path.stem, uri_folder(field(data.rpartition(b'"trees"')[2], "uri")))


def openhands(path: Path) -> Iterator[Head]:
    state = as_object(document(path))
    yield Head(as_text(state.get("id")), as_text(as_object(state.get("workspace")).get("working_dir")))


def aider(path: Path) -> Iterator[Head]:
    yield Head(cwd=str(path.parent))


def specstory(path: Path) -> Iterator[Head]:
    header = re.search(r"<!-- .{1,200} Session (\S+) ", decode(opening(path)))
    yield Head(header[1] if header else "", str(path.parents[2]))


@lru_cache(maxsize=8)
def _task_folders(history: Path, _version: int) -> dict[str, str]:
    tasks = as_objects(document(history))
    return {as_text(task.get("id")): as_text(task.get("cwdOnTaskInitialization")) for task in tasks}


def editor_folder(storage: Path) -> str:
    return uri_folder(field(opening(storage / "workspace.json"), "folder"))


def uri_folder(uri: str) -> str:
    try:
        return re.sub(r"^/(?=[A-Za-z]:)", "", unquote(urlsplit(uri).path))
    except ValueError:
        return ""


def _seconds(milliseconds: object) -> float:
    # Never 0, which would stand for the file's own time.
    return max(milliseconds / 1000, 1) if isinstance(milliseconds, int | float) else 1
