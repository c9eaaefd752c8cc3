"""Print the script that completes commands, flags and paths in your shell.

bash: recover completion bash > ~/.recover.bash, and add `source ~/.recover.bash` to ~/.bashrc
zsh:  recover completion zsh > ~/.zfunc/_recover, with ~/.zfunc in $fpath
fish: recover completion fish > ~/.config/fish/completions/recover.fish
"""

import argparse
from collections.abc import Callable
from pathlib import Path

import shtab

from recovery.cli import COMMANDS, build_parser
from recovery.cli.output import DONE, print_json, print_text

# The first word is a command or a transcript, and shtab offers only the commands there.
_FILES_TOO: dict[str, Callable[[str], str]] = {
    "bash": lambda script: f"{script}\ncomplete -o default -F _shtab_recover recover",
    "zsh": lambda script: script.replace(": :_shtab_recover_commands", ": :{_shtab_recover_commands; _files}"),
    "fish": lambda script: f"{script}\ncomplete -c recover -n __fish_use_subcommand -F",
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", choices=tuple(_FILES_TOO), help="the shell to write it for")


def run(arguments: argparse.Namespace) -> int:
    script = _FILES_TOO[arguments.shell](shtab.complete(_whole_parser(), arguments.shell))
    if arguments.json:
        print_json({"shell": arguments.shell, "script": script})
    else:
        print_text(script)
    return DONE


def _whole_parser() -> argparse.ArgumentParser:
    """Every command under one parser, which a normal run avoids: it imports them all."""
    whole = argparse.ArgumentParser(prog="recover", add_help=False)
    for action in _with_paths(build_parser(None))._actions:
        if action.option_strings:
            whole._add_action(action)
    commands = whole.add_subparsers()
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary, parents=[_with_paths(build_parser(name))], add_help=False)
    commands.add_parser("help", help="explain a command").add_argument("command", nargs="?", choices=tuple(COMMANDS))
    return whole


def _with_paths(parser: argparse.ArgumentParser) -> argparse.ArgumentParser:
    for action in parser._actions:
        if action.type is Path or action.metavar in ("FILE", "PATH", "DIR"):
            vars(action)["complete"] = shtab.DIRECTORY if action.metavar == "DIR" else shtab.FILE
    return parser
