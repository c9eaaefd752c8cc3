"""The `recover` command. Each subcommand is a module with `configure(parser)` and `run(arguments)`."""

import argparse
import atexit
import errno
import gc
import io
import os
import sys
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

from recovery.cli.output import DONE, FAILED, WRONG_USAGE, print_json, print_text, warn
from recovery.core.errors import NotFoundError, RecoverError, TranscriptError, UsageError
from recovery.core.home import unfinished_forget

GROUPS = {
    "after a crash": {
        "triage": "say discard or recover, and store nothing",
        "show": "show a session or an item, or write a handoff",
    },
    "find earlier work": {
        "index": "store and index every agent's sessions",
        "search": "search the decisions and conversations of earlier sessions",
    },
    "from one session to the next": {
        "boot": "print what a new session needs to know of this project",
        "close": "keep the current session, save its handoff, and list unsaved work",
        "log": "write down a decision, a dead end, a note, a watch or a fact",
        "task": "add, start, block, finish or list tasks",
        "check": "check a proposal or the working diff against standing decisions",
        "journal": "print the recent days, or write daily entries and narratives",
    },
    "tend the memory": {
        "docs": "import Markdown docs, so that search finds them",
        "confirm": "vouch for an item, or ratify an agent's decision",
        "correct": "restate an item in your own words",
        "dismiss": "hide an item, a log entry, a task or a notice",
        "forget": "remove a session, an item or a project from disk for good",
        "export": "write the store to one portable file",
        "import": "merge in the exports of other machines",
    },
    "set up": {
        "install": "add the hooks and the MCP server to an agent's settings",
        "uninstall": "take them out again",
        "schedule": "print or install the nightly indexing job",
        "completion": "print the completion script for bash, zsh or fish",
        "doctor": "show which agents were found, and check the store",
    },
    "run by agents": {
        "mcp": "serve the memory to a coding agent, over MCP",
        "hook": "answer a hook of Claude Code, Codex or Gemini CLI",
    },
}
COMMANDS = {name: summary for group in GROUPS.values() for name, summary in group.items()}
INTERRUPTED = 130
# Words that people try for a command that has another name.
_MEANT = {"handoff": "show ID --handoff", "list": "triage", "sessions": "triage", "status": "boot", "find": "search"}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}. See `{self.prog} --help`.")


def build_parser(command: str | None) -> argparse.ArgumentParser:
    """The parser of a subcommand, or of `recover` itself. Only that command's module is imported."""
    module = import_module(f"recovery.cli.{command or 'recover'}")
    parser = _Parser(
        prog=f"recover {command}" if command else "recover",
        description=module.__doc__,
        epilog=None if command else _listing(),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    if command == "hook":  # it reads its own arguments
        return parser
    module.configure(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    if not command:
        parser.add_argument("--version", action="store_true", help="print the version")
    parser.set_defaults(run=module.run)
    return parser


def main(argv: list[str] | None = None) -> int:
    words = [_readable(word) for word in sys.argv[1:]] if argv is None else list(argv)
    if words[:1] == ["help"]:
        words = [*words[1:], "--help"]
    first = next((word for word in words if word != "--json"), "")
    command = first if first in COMMANDS else None
    if command:
        words.remove(command)
    if command == "hook":
        from recovery.cli import hook

        return hook.main(words)
    if argv is None:  # the process is ours
        _collect_less()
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
    if not command and "--version" in words:  # before the parser, which loads the whole pipeline
        return _print_version(as_json="--json" in words)
    if not command and "--handoff" in words:
        raise UsageError("--handoff belongs to `recover show ID --handoff`. `recover` alone prints the id.")
    arguments = build_parser(command).parse_intermixed_args(words)
    if command not in ("triage", "completion"):  # these write nothing
        _finish_forgetting()
    status: int = arguments.run(arguments)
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


def _listing() -> str:
    import shutil
    import textwrap

    width, lines = max(shutil.get_terminal_size().columns, 40), []
    for title, group in GROUPS.items():
        lines.append(f"{title}:")
        for name, summary in group.items():
            lines += textwrap.wrap(summary, width, initial_indent=f"  {name:<12}", subsequent_indent=" " * 14)
        lines.append("")
    return "\n".join([*lines, "`recover help COMMAND` says more."])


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


def _finish_forgetting() -> None:
    if os.path.lexists(unfinished_forget()):
        from recovery.operations.forget.purge import finish_forgetting

        try:
            finish_forgetting()
        except RecoverError as error:
            warn(f"An earlier `recover forget` is not finished. {error}")


def _write_utf8() -> None:
    """Transcripts hold any script, whatever the locale or code page says."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
