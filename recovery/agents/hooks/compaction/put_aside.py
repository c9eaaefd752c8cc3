"""The transcript is read before a compaction and its lines are used after, so that two hooks share the time."""

from recovery.agents.hooks.protocol import Call
from recovery.core.errors import RecoverError
from recovery.core.ids import digest
from recovery.memory import scratch
from recovery.store import hook_failures

_FRESH_SECONDS = 900


def put_aside(call: Call) -> None:
    scratch.put(_name(call), _read(call), _FRESH_SECONDS)


def take(call: Call) -> dict[str, list[str]]:
    """What was put aside, or else what the transcript holds now."""
    if kept := scratch.get(_name(call)):
        scratch.put(_name(call), {}, 0)
    return kept or _read(call)


def _read(call: Call) -> dict[str, list[str]]:
    """Empty if it cannot be read, or cannot be redacted."""
    from recovery.agents.hooks.compaction.from_transcript import read_kept  # this loads the readers

    try:
        return read_kept(call) if call.transcript else {}
    except (RecoverError, OSError) as error:
        hook_failures.record("keep-list", f"The transcript's part is missing: {error}")
        return {}


def _name(call: Call) -> str:
    return f"kept {digest(call.transcript)}"
