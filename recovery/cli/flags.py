"""The flags and the kinds of value that several commands share."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

import click
from click.shell_completion import CompletionItem

from recovery.core.config import load_config
from recovery.core.options import DEFAULT_THRESHOLD, Options

Decorator = Callable[[Callable[..., int]], Callable[..., int]]


class _Number(click.ParamType[float]):
    """Not click's ranges, which let "nan" through and crowd the help."""

    def __init__(self, kind: type[int] | type[float], name: str, least: int) -> None:
        self.kind, self.name, self.least = kind, name, least

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        try:
            number = self.kind(value)
        except ValueError:
            number = math.nan
        if not self.least <= number < math.inf:
            self.fail(f"{value} is not a {self.name} from {self.least} up", param, ctx)
        return number


class _Folder(click.Path):
    def shell_complete(self, ctx: click.Context, param: click.Parameter, incomplete: str) -> list[CompletionItem]:
        return [CompletionItem(incomplete, type="dir")]


class _PagesFolder(_Folder):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        path = Path(value)
        if path.suffix.lower() == ".md" and not path.is_dir():
            self.fail(f"it writes several pages, so name a folder, not {value!r}", param, ctx)
        return path


class LooseChoice(click.Choice[str]):
    """One of `choices`, once `respell` has put what was typed into their spelling."""

    def __init__(self, choices: Iterable[str], respell: Callable[[str], str]) -> None:
        super().__init__(choices)
        self.respell = respell

    def normalize_choice(self, choice: object, ctx: click.Context | None) -> str:
        return self.respell(str(choice))


AMOUNT = _Number(float, "number", 0)
COUNT = _Number(int, "whole number", 1)
# Click checks no path: the operation that opens it knows best what is wrong with it.
PATH = click.Path(readable=False, path_type=Path)
PATH_AS_TYPED = click.Path(readable=False)
FOLDER = _Folder(readable=False, path_type=Path)
PAGES_FOLDER = _PagesFolder()


def _together(*flags: Decorator) -> Decorator:
    def add(function: Callable[..., int]) -> Callable[..., int]:
        for flag in reversed(flags):
            function = flag(function)
        return function

    return add


verdict = _together(
    click.option("--session", metavar="ID", help="which one, in a file of several (default: the latest)"),
    click.option("--workspace", type=FOLDER, metavar="DIR", help="the project's folder (default: the session's)"),
    click.option(
        "--threshold",
        type=AMOUNT,
        default=DEFAULT_THRESHOLD,
        metavar="N",
        help=f"recover when the points at risk, each weighing 0 to 1, add up to N (default: {DEFAULT_THRESHOLD})",
    ),
)
model = _together(
    click.option(
        "--model",
        metavar="M",
        help="offline (default), anthropic[:NAME], openai[:NAME], claude-cli, codex-cli, gemini-cli, opencode-cli, exchange:DIR",
    ),
    click.option("--max-cost", type=AMOUNT, metavar="USD", help="the most that this run may spend (default: 2)"),
    click.option(
        "--max-tokens", type=COUNT, metavar="N", help="the cap for a model with no known price (default: 500000)"
    ),
    click.option("--base-url", metavar="URL", help="send the requests to a compatible server"),
)
window: Decorator = click.option(
    "--window", type=COUNT, metavar="CHARS", help="send at most this much conversation in a request (default: 100000)"
)


def options(given: Mapping[str, Any]) -> Options:
    """The pipeline's options, from a command's flags and the config file."""
    chosen = {field.name: given[field.name] for field in fields(Options) if field.name in given}
    if "model" in chosen:
        config = load_config()
        if chosen["model"] in (None, config.model):  # the file's server is for the file's model alone
            chosen |= {"model": config.model, "base_url": chosen.get("base_url") or config.base_url}
    return Options(**chosen)


def at_most_one(given: Mapping[str, bool]) -> None:
    """Refuse flags, by name, that exclude each other."""
    if len(named := [name for name, is_given in given.items() if is_given]) > 1:
        raise click.UsageError(f"{' and '.join(named)} do not go together.")
