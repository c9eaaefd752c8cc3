"""Check a proposal, or the working diff, against the project's decisions and dead ends. Exits 3 on a conflict.

With --model, or `check_model` in your settings, that model is sent the text and judges it.
Otherwise only a clear match of wording fails, and the nearest points are listed for you to judge.
"""

import sys
from typing import TYPE_CHECKING, Any

import click

from recovery.cli import flags
from recovery.cli.command import command
from recovery.cli.output import CONFLICT, DONE, FAILED, print_json, print_text, style, warn
from recovery.continuity.guard.checking import Checked, check
from recovery.core.config import load_config
from recovery.core.encoding import decode
from recovery.core.options import Options
from recovery.views.terminal.guard import check_as_json, render_check

if TYPE_CHECKING:
    from recovery.stages.model.stage import ModelStage


@command(__doc__)
@click.argument("words", nargs=-1, metavar="[TEXT]...", help="a proposal, or - for stdin (default: the diff)")
@click.option("--staged", is_flag=True, help="check only what is staged, as a pre-commit hook does")
@flags.model
def run(words: tuple[str, ...], staged: bool, as_json: bool, **given: Any) -> int:
    text = " ".join(words) if words else None
    if text == "-":
        text = decode(sys.stdin.buffer.read())
    options = _options(given["model"], given["base_url"])
    if not (stage := _stage(options, given["max_cost"], given["max_tokens"])):
        return _show(check(text, staged=staged), {}, as_json=as_json)

    from extractors.llm import PendingError
    from recovery.cli.requests import Meter, show_waiting

    meter = Meter(stage)
    try:
        checked = check(text, staged=staged, stage=stage)
    except PendingError as pending:
        return show_waiting(pending.requests, options.model, as_json=as_json)
    finally:
        meter.tell_spend()
    return _show(checked, meter.fields(), as_json=as_json)


def _options(model: str | None, base_url: str | None) -> Options:
    """The file's server is for the file's models, unless its `model` shows that it is another provider's."""
    config = load_config()
    model = model or config.check_model or "offline"
    if model in (config.model, config.check_model) and config.model.split(":")[0] in ("offline", model.split(":")[0]):
        base_url = base_url or config.base_url
    return Options(model=model, base_url=base_url)


def _stage(options: Options, max_cost: float | None, max_tokens: int | None) -> "ModelStage | None":
    if options.model == "offline":
        return None
    from recovery.stages.model.stage import ModelStage, default_budget

    return ModelStage.open(options, default_budget(max_cost, max_tokens))


def _show(checked: Checked, spending: dict[str, object], *, as_json: bool) -> int:
    for problem in checked.problems:
        warn(problem)
    if as_json:
        print_json(check_as_json(checked) | spending)
    else:
        print_text(render_check(checked, style()))
    return CONFLICT if checked.conflicts else DONE if checked.complete else FAILED
