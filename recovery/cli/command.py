"""What every command shares: `--json`, its help, and how it tells text from flags."""

import re
from collections.abc import Callable
from typing import Any

import click

from recovery.cli.catalogue import EVERYDAY, GROUPS
from recovery.cli.unfinished import finish_earlier_forget

_NEGATIVE_NUMBER = re.compile(r"-\d*\.?\d+")
_SETTINGS = {"help_option_names": ["-h", "--help"], "max_content_width": 120}


class Command(click.Command):
    """A command whose function takes `as_json`, and returns the exit status."""

    def __init__(self, *args: Any, uses_store: bool = True, **settings: Any) -> None:
        super().__init__(*args, **settings)
        self.uses_store = uses_store
        self.params.append(click.Option(["--json", "as_json"], is_flag=True, help="print one JSON object"))

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, args if ctx.resilient_parsing else self._flags_first(args))

    def invoke(self, ctx: click.Context) -> Any:
        if self.uses_store:
            finish_earlier_forget()
        return super().invoke(ctx)

    def format_help_text(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Only the first paragraph is filled, since the others hold commands to copy."""
        summary, _, details = (self.help or "").strip().partition("\n\n")
        formatter.write_paragraph()
        formatter.write_text(summary)
        if details:
            formatter.write(f"\n{details}\n")

    def _flags_first(self, words: list[str]) -> list[str]:
        """Click takes "-5" and "--force is never used" for flags, and the `--json` of `--why --json` for a value."""
        options = [param for param in self.params if isinstance(param, click.Option)]
        with_value = {name for option in options if not option.is_flag for name in option.opts}

        def is_flag(word: str) -> bool:
            is_text = word == "-" or " " in word or _NEGATIVE_NUMBER.fullmatch(word)
            return word.partition("=")[0] in with_value or (word.startswith("-") and not is_text)

        flags: list[str] = []
        text: list[str] = []
        rest = iter(words)
        for word in rest:
            if word == "--":
                text += rest
            elif word in with_value:
                if (value := next(rest, None)) is None or is_flag(value):
                    raise click.BadOptionUsage(word, f"{word} needs a value.")
                flags += [word, value]
            else:
                (flags if is_flag(word) else text).append(word)
        return [*flags, "--", *text]


class DefaultCommand(Command):
    """`recover` itself, whose help also lists the other commands."""

    def format_usage(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        formatter.write_usage("recover", "[TRANSCRIPT | COMMAND] [OPTIONS]")

    def format_help(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        self.format_usage(ctx, formatter)
        self.format_help_text(ctx, formatter)
        everyday = {"recover": "say what the session that just died would lose, and keep it"}
        everyday |= {f"recover {name}": summary for name, summary in GROUPS[EVERYDAY].items()}
        column = max(map(len, everyday))
        for title, commands in (GROUPS | {EVERYDAY: everyday}).items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(column), summary) for name, summary in commands.items()])
            if title == EVERYDAY:
                formatter.write_paragraph()
                formatter.write_text("`recover help COMMAND` says more.")
        with formatter.section("With no command"):
            formatter.write_dl([row for param in self.get_params(ctx) if (row := param.get_help_record(ctx))])


def command(
    help: str | None, *, cls: type[Command] = Command, uses_store: bool = True
) -> Callable[[Callable[..., int]], Command]:
    """Make a command of a function. One that must write nothing in the store passes `uses_store=False`."""
    return click.command(cls=cls, help=help, uses_store=uses_store, context_settings=_SETTINGS)
