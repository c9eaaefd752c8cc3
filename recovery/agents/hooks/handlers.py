"""What each hook does. Each returns the context to add, if any, and imports only what it needs."""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from recovery.agents.hooks.protocol import Agent, Call
from recovery.core.home import home, unfinished_forget
from recovery.store import queue

if TYPE_CHECKING:
    from recovery.memory.standing import Standing


class Hook(NamedTuple):
    run: Callable[[Call, Agent], str]
    seconds: float  # its deadline


def _on_one_connection(run: Callable[[Call, Agent], str]) -> Callable[[Call, Agent], str]:
    def connected(call: Call, agent: Agent) -> str:
        from recovery.memory import database

        with database.kept_open():
            return run(call, agent)

    return connected


@_on_one_connection
def _session_start(call: Call, agent: Agent) -> str:
    from recovery.continuity.boot.brief import briefs
    from recovery.views.markdown.brief import is_full
    from recovery.views.markdown.hook_context import render_start

    if _is_forgetting():
        return ""
    said = None
    for brief, older in briefs(call.folder, fresh=False, calling=[call.session] if call.session else []):
        kept = []
        if call.compacted:
            from recovery.agents.hooks.compaction import put_aside
            from recovery.agents.hooks.compaction.keep_list import keep_list

            said = put_aside.take(call) if said is None else said
            kept = keep_list(brief, said)
        if is_full(text := render_start(brief, kept, agent.max_bytes, older), older):
            break
    for death in brief.died:
        if not death.stored:
            queue.add(death.transcript)
    return text


def _queue_session(call: Call, _: Agent) -> str:
    if call.transcript:  # Codex may keep none
        queue.add(call.transcript)
    return ""


def _pre_compact(call: Call, agent: Agent) -> str:
    from recovery.agents.hooks.compaction import put_aside

    _queue_session(call, agent)
    if agent.restarts:
        put_aside.put_aside(call)
    return ""


@_on_one_connection
def _prompt(call: Call, _: Agent) -> str:
    from recovery.agents.hooks import reminders

    memory = _memory(call)
    return (
        reminders.say_once(call.session, reminders.for_prompt(memory, call.prompt), memory.caveat()) if memory else ""
    )


@_on_one_connection
def _pre_edit(call: Call, _: Agent) -> str:
    from recovery.agents.hooks import reminders

    memory = _memory(call)
    return (
        reminders.say_once(call.session, reminders.for_files(memory, call.folder, call.files), memory.caveat())
        if memory
        else ""
    )


def _stop(call: Call, _: Agent) -> str:
    from recovery.core.config import load_config

    if call.continued or call.planning or not call.session or not load_config().as_you_go or _is_forgetting():
        return ""
    from recovery.agents.hooks.as_you_go.asking import request

    return request(call)


def _memory(call: Call) -> "Standing | None":
    from recovery.memory.projects.identity import project_key
    from recovery.memory.standing import standing

    home()  # a store that cannot be used is a failure, not one that is behind
    return None if _is_forgetting() else standing(project_key(call.folder), fresh=False)


def _is_forgetting() -> bool:
    """Until a `forget` is finished, the caches may still hold what it names."""
    return os.path.lexists(unfinished_forget())


# Codex gives an end hook one second.
HOOKS = {
    "session-start": Hook(_session_start, 4),
    "pre-compact": Hook(_pre_compact, 4),
    "session-end": Hook(_queue_session, 0.8),
    "prompt": Hook(_prompt, 2),
    "pre-edit": Hook(_pre_edit, 2),
    "stop": Hook(_stop, 4),
}
