"""Find the command that the words name, import it alone, and run it."""

import os
from importlib import import_module

import click
from click.shell_completion import CompletionItem, shell_complete

from recovery.cli.catalogue import COMMANDS
from recovery.core.errors import UsageError

PROGRAM = "recover"
COMPLETION_VARIABLE = "_RECOVER_COMPLETE"
DEFAULT = ""  # the name of `recover TRANSCRIPT`


class LazyGroup(click.Group):
    """Words that start with no command's name go to the default command."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        return load(cmd_name)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if ctx.resilient_parsing and args in ([], ["help"]):  # the shell is completing a command's name
            return super().parse_args(ctx, [])
        return super().parse_args(ctx, args if args and args[0] in COMMANDS else [DEFAULT, *args])

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        if incomplete.startswith("-"):
            default = load(DEFAULT)
            return default.shell_complete(default.make_context(PROGRAM, [], resilient_parsing=True), incomplete)
        summaries = COMMANDS | {"help": "explain a command"}
        named = [CompletionItem(name, help=text) for name, text in summaries.items() if name.startswith(incomplete)]
        return [CompletionItem(incomplete, type="file"), *named]  # in bash, a file clears what came before it


GROUP = LazyGroup(PROGRAM, add_help_option=False)


def load(name: str) -> click.Command:
    module = import_module(f"recovery.cli.{name or PROGRAM}")
    if name == "hook":  # it reads its own words, and is here only to be listed
        return click.Command(name, help=module.__doc__)
    command: click.Command = module.run
    return command


def run(words: list[str]) -> int:
    """Not `GROUP.main`, which exits by itself, and takes a closed pipe for a failure."""
    if instruction := os.environ.get(COMPLETION_VARIABLE):
        return shell_complete(GROUP, {}, PROGRAM, COMPLETION_VARIABLE, instruction)
    try:
        with GROUP.make_context(PROGRAM, words) as context:
            status: int = GROUP.invoke(context)
            return status
    except click.exceptions.Exit as stop:
        return stop.exit_code
    except click.UsageError as error:
        problem = " ".join(error.format_message().split())
        stop_mark = "" if problem.rstrip(")").endswith((".", "?")) else "."
        path = f"{PROGRAM} {words[0]}" if words and words[0] in COMMANDS else PROGRAM
        raise UsageError(f"{problem}{stop_mark} See `{path} --help`.") from None
