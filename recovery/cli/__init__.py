"""The `recover` command. Each subcommand is a module whose `run` is a click command, and is listed in `catalogue`."""

import atexit
import errno
import gc
import io
import os
import sys
from contextlib import suppress

from recovery.cli.catalogue import COMMANDS
from recovery.cli.output import DONE, FAILED, WRONG_USAGE, print_json, print_text, warn
from recovery.cli.unfinished import finish_earlier_forget
from recovery.core.errors import NotFoundError, RecoverError, StoreError, TranscriptError, UsageError
from recovery.core.sandbox import USE_THE_TOOLS, is_store_read_only

INTERRUPTED = 130
# Words that people try for a command that has another name.
_MEANT = {"handoff": "show ID --handoff", "list": "triage", "sessions": "triage", "status": "boot", "find": "search"}


def main(argv: list[str] | None = None) -> int:
    """Run the command with these words, or with the process's own, and return its exit status."""
    words = [_readable(word) for word in sys.argv[1:]] if argv is None else list(argv)
    if words[:1] == ["help"]:
        words = [*words[1:], "--help"]
    first = next((word for word in words if word != "--json"), "")
    command = first if first in COMMANDS else None
    if command:
        words.remove(command)
    if argv is None:  # the process is ours
        _collect_less()
        # NumPy's idle threads spin. Other commands start programs that would inherit this.
        if command in ("search", "why"):
            os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if command == "hook":
        from recovery.cli import hook

        return hook.main(words)
    _write_utf8()
    try:
        return _run(command, words)
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception as error:
        if _is_closed_pipe(error):  # the reader has what it wanted
            return DONE
        if os.environ.get("RECOVER_DEBUG") and not isinstance(error, RecoverError):
            raise
        return _fail(error if command else _as_typo(first, error), as_json="--json" in words)
    finally:
        _drop_unwritable_output()


def _run(command: str | None, words: list[str]) -> int:
    if not command and "--version" in words:  # before the command, which loads the whole pipeline
        return _print_version(as_json="--json" in words)
    if not command and "--handoff" in words:
        raise UsageError("--handoff belongs to `recover show ID --handoff`. `recover` alone prints the id.")
    if command == "boot" and set(words) <= {"--json"}:  # agents wait for it, and click is slow to import
        from recovery.cli.brief import print_brief

        finish_earlier_forget()
        return print_brief(as_json=bool(words))
    from recovery.cli import group

    status = group.run([command, *words] if command else words)
    sys.stdout.flush()
    return status


def _collect_less() -> None:
    """The libraries make many objects that live to the end. Looking through them slows every short command."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


def _print_version(*, as_json: bool) -> int:
    from importlib.metadata import version

    if as_json:
        print_json({"version": version("recover")})
    else:
        print_text(f"recover {version('recover')}")
    return DONE


def _as_typo(word: str, error: Exception) -> Exception:
    """Only once the word has failed as a file and as an id, so that a session may have any name."""
    from difflib import get_close_matches

    unknown = isinstance(error, UsageError | NotFoundError | TranscriptError) and not os.path.lexists(word)
    name = word.lower()
    close = [_MEANT[name]] if name in _MEANT else get_close_matches(name, [*COMMANDS, "help"], 1, 0.65)
    if unknown and word.isalpha() and close:
        return UsageError(f"There is no command, file or session {word!r}. Did you mean `recover {close[0]}`?")
    return error


def _fail(error: Exception, *, as_json: bool) -> int:
    if isinstance(error, RecoverError):
        message = str(error)
    elif isinstance(error, OSError) and error.strerror:
        where = f": {error.filename}" if error.filename else ""
        message = f"{error.strerror}{where}. Run it again with RECOVER_DEBUG=1 for the traceback."
    else:  # its message may quote a transcript that is not yet redacted
        message = f"This is a bug ({type(error).__name__}). Run it again with RECOVER_DEBUG=1 for the traceback."
    if isinstance(error, StoreError | OSError) and USE_THE_TOOLS not in message and is_store_read_only():
        message = f"The store is read-only here. {USE_THE_TOOLS} Otherwise: {message}"
    with suppress(OSError):  # the output itself may be what failed
        warn(message)
        if as_json:
            print_json({"error": message})
    return WRONG_USAGE if isinstance(error, UsageError) else FAILED


def _is_closed_pipe(error: Exception) -> bool:
    if sys.platform == "win32" and isinstance(error, OSError) and error.errno == errno.EINVAL:
        return error.filename is None
    return isinstance(error, BrokenPipeError)


def _drop_unwritable_output() -> None:
    """Or Python would complain again when it flushes at exit."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _readable(word: str) -> str:
    """Text that an ASCII locale could not decode is UTF-8. A path stays as the system gave it."""
    if sys.getfilesystemencoding() != "ascii" or os.path.lexists(word):
        return word
    return os.fsencode(word).decode(errors="replace")


def _write_utf8() -> None:
    """Transcripts hold any script, whatever the locale or code page says."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
