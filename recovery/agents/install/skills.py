"""The skill and the reading subagent: files that are wholly ours, in an agent's folder or in a plugin."""

from contextlib import suppress
from importlib.resources import files
from pathlib import Path

from recovery.agents.install.entries import Agent
from recovery.agents.install.settings import read
from recovery.views.results.install import Change, Edit

SKILL, READER = "skills/recover/SKILL.md", "agents/recover-reader.md"
READING_TOOLS = ("fetch_request", "submit_answer")

_TITLES = {SKILL: "skill", READER: "reading subagent"}
_MARK = "<!-- Written by recover, which updates and removes this file. To keep your own changes, delete this line. -->"
_READER_DESCRIPTION = "Reads one stored session for recover. Give it only the session's id."


def texts(agent: Agent, *, plugin: bool = False) -> dict[str, str]:
    """Each file's text, by its path. An agent that cannot limit a subagent to two tools gets no subagent."""
    found = {SKILL: _source("skill.md")}
    if prefixes := agent.tool_prefixes if plugin else agent.tool_prefixes[:1]:
        tools = "".join(f"  - {prefix}{tool}\n" for prefix in prefixes for tool in READING_TOOLS)
        head = f"name: recover-reader\ndescription: {_READER_DESCRIPTION}\ntools:\n{tools}{agent.reader_settings}"
        found[READER] = f"---\n{head}---\n\n{_source('reader.md')}"
    return found


def plan_install(agent: Agent) -> list[Edit]:
    """A file of that name that is not ours is the user's, and stays."""
    edits = []
    for name, text in texts(agent).items():
        path, wanted = _path(agent, name), f"{text}\n{_MARK}\n".encode()
        if (present := read(path)) is None or (_is_ours(present) and present != wanted):
            edits.append(Edit(path, wanted, None, [Change("update" if present else "add", _TITLES[name], "")]))
    return edits


def plan_uninstall(agent: Agent) -> list[Edit]:
    ours = (name for name in _TITLES if _is_ours(read(_path(agent, name))))
    return [Edit(_path(agent, name), None, None, [Change("remove", _TITLES[name], "")]) for name in ours]


def drop_emptied_folders(removed: Path) -> None:
    for name in filter(removed.match, _TITLES):
        with suppress(OSError):  # it holds something else
            for folder in removed.parents[: name.count("/")]:
                folder.rmdir()


def _path(agent: Agent, name: str) -> Path:
    return agent.files()[0].parent / name


def _is_ours(content: bytes | None) -> bool:
    return _MARK.encode() in (content or b"")


def _source(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")
