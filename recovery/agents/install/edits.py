"""Put recover's hooks, MCP server and skill into an agent's settings, or take them out. All is planned before any write."""

from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple

from recovery.agents.install import entries, skills
from recovery.agents.install.entries import GUARDS, SERVER_NAME, Agent
from recovery.agents.install.json_text import Place
from recovery.agents.install.settings import Settings, read, write
from recovery.core.errors import RecoverError, SettingsError
from recovery.views.results.install import Change, Edit, backup_of


class Installed(NamedTuple):
    events: list[str]
    server: bool
    programs: set[str]


def plan_install(agent: Agent, *, guards: bool = False) -> list[Edit]:
    server = entries.server_entry()
    hooks_file, servers_file = agent.files()
    edits = []
    for settings in _open(agent):
        path, changes = settings.path, []
        backup = read(backup_of(path)) if _ours(agent, settings) else settings.content
        if path == hooks_file:
            changes += _set_hooks(agent, settings, _original(path, backup), guards)
        if path == servers_file:
            changes += _set_server(agent, settings, server)
        if changes:
            edits.append(Edit(path, settings.encoded(), backup, changes))
    return edits + skills.plan_install(agent)


def plan_uninstall(agent: Agent) -> list[Edit]:
    edits = []
    for settings in _open(agent):
        if not (places := _ours(agent, settings)):
            continue
        original = _original(settings.path, read(backup_of(settings.path)))
        untouched = original.content is not None and _replayed(agent, settings, original) == settings.content
        changes = [_remove(settings, place, original) for place in reversed(places)][::-1]
        made_by_us = original.content is None and settings.is_blank()
        edits.append(
            Edit(settings.path, original.content if untouched or made_by_us else settings.encoded(), None, changes)
        )
    return edits + skills.plan_uninstall(agent)


def apply(edits: list[Edit]) -> None:
    """If one write fails, those before it are undone."""
    backups = [(backup_of(edit.path), edit.backup) for edit in edits]
    writes = [backup for backup in backups if backup[1] is not None]
    writes += [(edit.path, edit.content) for edit in edits] + [backup for backup in backups if backup[1] is None]
    done = []
    try:
        for path, content in writes:
            if (before := read(path)) != content:
                write(path, content)
                done.append((path, before))
    except RecoverError:
        for path, before in reversed(done):
            write(path, before)
        raise
    for edit in edits:
        if edit.content is None:
            skills.drop_emptied_folders(edit.path)


def installed(agent: Agent) -> Installed:
    found = [(place, settings.get(place)) for settings in _open(agent) for place in _ours(agent, settings)]
    events = [str(place[1]) for place, _ in found if place[0] == "hooks"]
    programs = {entries.hook_program(entry) or entries.server_program(entry) for _, entry in found}
    return Installed(events, len(events) < len(found), programs)


def _open(agent: Agent) -> list[Settings]:
    return [Settings(path, read(path), comments=agent.comments) for path in dict.fromkeys(agent.files())]


def _original(path: Path, backup: bytes | None) -> Settings:
    with suppress(SettingsError):
        return Settings(path, backup)
    return Settings(path, None)


def _ours(agent: Agent, settings: Settings) -> list[Place]:
    hooks_file, servers_file = agent.files()
    events = [hook.event for hook in agent.hooks.values()] if settings.path == hooks_file else []
    places = [place for event in events for place in _handlers(settings, event)]
    server = (agent.servers_key, SERVER_NAME)
    return (
        [*places, server] if settings.path == servers_file and entries.server_program(settings.get(server)) else places
    )


def _handlers(settings: Settings, event: str) -> list[Place]:
    groups = [("hooks", event, index, "hooks") for index in range(len(settings.get(("hooks", event), list) or []))]
    return [
        (*group, index)
        for group in groups
        for index, handler in enumerate(settings.get(group, list) or [])
        if entries.hook_program(handler)
    ]


def _set_hooks(agent: Agent, settings: Settings, original: Settings, guards: bool) -> list[Change]:
    """A hook that is there keeps its place, by which Codex knows what was trusted, and the user's own fields."""
    changes = []
    for name, hook in agent.hooks.items():
        wanted = guards or name not in GUARDS
        command, places = entries.hook_command(agent, name), _handlers(settings, hook.event)
        fields = entries.hook_fields(agent, command)
        changes += [_remove(settings, place, original) for place in reversed(places[1 if wanted else 0 :])]
        if wanted and not places:
            _add_group(settings, hook.event, entries.hook_group(hook, fields))
            changes.append(Change("add", f"{hook.event} hook", command))
        elif wanted and any(settings.get((*places[0], key)) != value for key, value in fields.items()):
            for key, value in fields.items():
                settings.put((*places[0], key), value)
            changes.append(Change("update", f"{hook.event} hook", command))
    return changes


def _add_group(settings: Settings, event: str | int, group: object) -> None:
    settings.put(("hooks", event, len(settings.get(("hooks", event), list) or [])), group)


def _set_server(agent: Agent, settings: Settings, wanted: dict[str, Any]) -> list[Change]:
    place = (agent.servers_key, SERVER_NAME)
    if (present := settings.get(place)) is None:
        settings.put(place, wanted)
        return [_change("add", place, wanted)]
    if not entries.server_program(present):
        raise SettingsError(
            f"{settings.path} has another MCP server named {SERVER_NAME}, so nothing was changed. Rename it, and try again."
        )
    fields: dict[Place, object] = {(*place, key): wanted[key] for key in ("command", "args")}
    fields |= {(*place, "env", name): value for name, value in wanted.get("env", {}).items()}
    stale = {inner: value for inner, value in fields.items() if settings.get(inner) != value}
    for inner, value in stale.items():
        settings.put(inner, value)
    # The hooks follow this shell's RECOVER_HOME, and the server must use the same store.
    store = (*place, "env", "RECOVER_HOME")
    if unset := store not in fields and settings.get(store) is not None:
        settings.drop(store)
    return [_change("update", place, wanted)] if stale or unset else []


def _remove(settings: Settings, place: Place, original: Settings) -> Change:
    """Containers that held nothing else go too, unless the user had them before."""
    change = _change("remove", place, settings.get(place))
    if place[0] == "hooks" and len(settings.get(place[:-1])) == 1:
        place = place[:3]  # the whole group, with its matcher
    settings.drop(place)
    for above in (place[:depth] for depth in (2, 1) if depth < len(place)):
        if settings.get(above) in ({}, []) and original.get(above) is None:
            settings.drop(above)
    return change


def _change(action: Literal["add", "update", "remove"], place: Place, entry: dict[str, Any]) -> Change:
    what = f"{place[1]} hook" if place[0] == "hooks" else "MCP server"
    return Change(action, what, " ".join([entry["command"], *entry.get("args", [])]))


def _replayed(agent: Agent, settings: Settings, original: Settings) -> bytes:
    """What the file would be, had nothing but our entries been added to the original."""
    replay = Settings(original.path, original.content)
    for place in _ours(agent, settings):
        if place[0] == "hooks":
            group = settings.get(place[:3])
            _add_group(replay, place[1], group | {"hooks": [settings.get(place)]})
        else:
            replay.put(place, settings.get(place))
    return replay.encoded()
