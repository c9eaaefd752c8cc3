"""usage: recover hook EVENT [--agent claude|codex|gemini] [--plugin]

Answer an agent's hook, whose JSON is on stdin. EVENT is session-start, pre-compact, session-end, prompt, pre-edit or
stop. It always exits 0; `recover doctor` shows its failures. RECOVER_HOOKS=off silences it.
With --plugin it is silent if `recover install` has added the same hook.
"""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from recovery.agents.hooks.handlers import HOOKS
from recovery.agents.hooks.protocol import AGENTS, Agent, read_call
from recovery.core import git
from recovery.core.errors import RecoverError, UsageError
from recovery.store import hook_failures

_GIT_SHARE = 0.6  # of the deadline, so that git is gone, and the rest can be said, before it
_LAST_WORDS_SECONDS = 0.15


def main(words: list[str]) -> int:
    """Not through click, which exits 2 on wrong usage: to an agent that means "block the user's prompt"."""
    if "--help" in words or "-h" in words:
        _write(__doc__.strip())
        return 0
    words = [part for word in words if word != "--json" for part in word.split("=", 1)]
    name = words.pop(words.index("--agent") + 1) if "--agent" in words[:-1] else "claude"
    event = next((word for word in words if not word.startswith("-")), "")
    agent = AGENTS.get(name, AGENTS["claude"])
    if os.environ.get("RECOVER_HOOKS", "").lower() in ("off", "0", "false", "no"):
        _write(agent.silence)
    elif event in HOOKS and name in AGENTS:
        if "--plugin" in words and _is_installed_too(name, event):
            _write(agent.silence)
        else:
            _run(event, agent)
    else:
        _report("hook", UsageError(f"There is no hook {event!r} for {name!r}. Run `recover install` again."))
        _write(agent.silence)
    return 0


def _is_installed_too(name: str, event: str) -> bool:
    from recovery.agents.install import entries

    return entries.has_hook(entries.AGENTS[name], event)


def _run(event: str, agent: Agent) -> None:
    hook, others = HOOKS[event], set(threading.enumerate())
    seconds = hook.seconds * _patience()
    unsaid = [agent.silence]

    def give_up() -> None:
        late = RecoverError(f"It was stopped after {seconds:g} s. Check that the disk and git answer.")
        for task in (lambda: _write("".join(unsaid)), lambda: _report(event, late)):
            last_words = threading.Thread(target=task, daemon=True)  # the pipe or the store may be what hangs
            last_words.start()
            last_words.join(_LAST_WORDS_SECONDS)
        os._exit(0)

    with suppress(KeyboardInterrupt), _alarm(seconds, give_up) as watchdog:
        with git.until(time.monotonic() + _GIT_SHARE * seconds):
            try:
                unsaid[0] = agent.answer(event, hook.run(read_call(sys.stdin.fileno()), agent))
            except Exception as error:
                _report(event, error)
            for thread in set(threading.enumerate()) - others - {watchdog}:  # each waits for a git of its own
                thread.join()
        _write(unsaid.pop())


def _patience() -> int:
    """A slow disk may need longer deadlines."""
    factor = os.environ.get("RECOVER_HOOK_PATIENCE", "")
    return min(max(int(factor), 1), 100) if factor.isdecimal() else 1


@contextmanager
def _alarm(seconds: float, ring: Callable[[], None]) -> Iterator[threading.Thread | None]:
    if sys.platform == "win32":
        timer = threading.Timer(seconds, ring)
        timer.start()
        try:
            yield timer
        finally:
            timer.cancel()
    else:  # a signal also stops a regular expression, which keeps other threads from running
        signal.signal(signal.SIGALRM, lambda *_: ring())
        signal.setitimer(signal.ITIMER_REAL, seconds)
        try:
            yield None
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)


def _report(event: str, error: Exception) -> None:
    with suppress(Exception):
        hook_failures.record(event, str(error) if isinstance(error, RecoverError) else repr(error))


def _write(text: str) -> None:
    """Unbuffered: a failed flush at exit would change the exit status."""
    rest = f"{text}\n".encode() if text else b""
    with suppress(OSError, ValueError, AttributeError):
        while rest:
            rest = rest[os.write(sys.stdout.fileno(), rest) :]
