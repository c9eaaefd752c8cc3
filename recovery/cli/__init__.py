"""The `recover` command. Each subcommand is a module with `configure(parser)` and `run(arguments)`."""

import argparse
import io
import os
import sys
from importlib import import_module

from recovery.cli.output import FAILED, WRONG_USAGE, print_json, warn
from recovery.errors import RecoverError, UsageError
from recovery.store.home import unfinished_forget

COMMANDS = {
    "triage": "say discard or recover, and store nothing",
    "index": "store and index every agent's sessions",
    "search": "search the decisions and conversations of earlier sessions",
    "show": "show a session or an item, or write a handoff",
    "boot": "print what a new session needs to know of this project",
    "close": "keep the current session, save its handoff, and list unsaved work",
    "journal": "print the recent days, or write daily entries and narratives",
    "log": "write down a decision, a dead end, a note, a watch or a fact",
    "task": "add, start, block, finish or list tasks",
    "check": "check a proposal or the working diff against standing decisions",
    "confirm": "vouch for an item, or ratify an agent's decision",
    "correct": "restate an item in your own words",
    "dismiss": "hide an item, a log entry, a task or a notice",
    "forget": "remove a session, an item or a project from disk for good",
    "export": "write the store to one portable file",
    "import": "merge in the exports of other machines",
    "install": "add the hooks and the MCP server to an agent's settings",
    "uninstall": "take them out again",
    "schedule": "print or install the nightly indexing job",
    "mcp": "serve the memory to a coding agent, over MCP",
    "hook": "answer a hook of Claude Code, Codex or Gemini CLI",
    "doctor": "show which agents were found, and check the store",
}
INTERRUPTED = 130


def build_parser(command: str | None) -> argparse.ArgumentParser:
    """The parser of a subcommand, or of `recover` itself. Only that command's module is imported."""
    module = import_module(f"recovery.cli.{command or 'recover'}")
    listing = "\n".join(f"  {name:<11}{summary}" for name, summary in COMMANDS.items())
    parser = argparse.ArgumentParser(
        prog=f"recover {command}" if command else "recover",
        description=module.__doc__,
        epilog=None if command else f"other commands (recover COMMAND --help):\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    module.configure(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.set_defaults(run=module.run)
    return parser


def main(argv: list[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    command = next((word for word in words if word != "--json"), None)
    if command in COMMANDS:
        words.remove(command)
    if command == "hook":
        from recovery.cli import hook

        return hook.main(words)
    _write_utf8()
    arguments = build_parser(command if command in COMMANDS else None).parse_intermixed_args(words)
    try:
        if command not in ("hook", "triage"):  # one has a deadline, and the other writes nothing
            _finish_forgetting()
        status: int = arguments.run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader has what it wanted. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return INTERRUPTED
    except RecoverError as error:
        warn(str(error))
        if arguments.json:
            print_json({"error": str(error)})
        return WRONG_USAGE if isinstance(error, UsageError) else FAILED
    return status


def _finish_forgetting() -> None:
    if os.path.lexists(unfinished_forget()):
        from recovery.store.purge import finish_forgetting

        try:
            finish_forgetting()
        except RecoverError as error:
            warn(f"An earlier `recover forget` is not finished. {error}")


def _write_utf8() -> None:
    """Transcripts hold any script, whatever the locale or code page says."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
