"""Print this project's latest days with any activity, and what is still open.

With --out, write daily entries, monthly roll-ups and 30- and 90-day narratives to DIR/journal.
No model is called unless --model is on the command line.
"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from recovery.cli import flags
from recovery.cli.command import command
from recovery.cli.output import DONE, FAILED, print_json, print_text, warn
from recovery.continuity.journal.days import journal
from recovery.continuity.pages.files import write_pages
from recovery.core.errors import UsageError
from recovery.core.text import plural, printable
from recovery.views.journal_json import journal_json
from recovery.views.markdown.journal import journal_pages, render_journal

if TYPE_CHECKING:
    from recovery.stages.model.stage import ModelStage


@command(__doc__)
@click.option("--days", type=flags.COUNT, default=3, metavar="N", help="how many days to print (default: 3)")
@click.option("--out", type=flags.PAGES_FOLDER, metavar="DIR", help="write the whole journal to DIR/journal")
@flags.model
def run(days: int, out: Path | None, as_json: bool, **given: Any) -> int:
    stage = _stage(given, is_shown=bool(out or as_json))
    found = journal()
    problems: list[str] = []
    fields: dict[str, object] = {}
    if stage:
        from extractors.llm import PendingError
        from recovery.cli.requests import Meter, show_waiting
        from recovery.continuity.journal.retelling import retell

        meter = Meter(stage)
        try:
            found, problems = retell(found, stage)
        except PendingError as pending:
            return show_waiting(pending.requests, given["model"], as_json=as_json)
        finally:
            meter.tell_spend()
        fields = meter.fields()
    pages = journal_pages(found) if out else {}
    result = write_pages(out, pages) if out and pages else None
    for message in [*problems, *(result.notices if result else [])]:
        warn(message)
    if as_json:
        fields |= {"written": list(map(str, result.written if result else [])), "problems": problems}
        print_json(journal_json(found, days) | fields | {"complete": not problems})
    elif out and result:
        counts = f"{plural(len(result.written), 'page')} written, {len(result.unchanged)} unchanged"
        print_text(printable(f"{out / 'journal'}: {counts}."))
    else:
        print_text(render_journal(found, days))
    return FAILED if problems else DONE


def _stage(given: dict[str, Any], *, is_shown: bool) -> "ModelStage | None":
    if given["model"] in (None, "offline"):  # the config file's model is for reading sessions
        return None
    if not is_shown:
        raise UsageError("--model rewords the narratives, which are not printed. Add --out DIR or --json.")
    from recovery.stages.model.stage import ModelStage, default_budget

    return ModelStage.open(flags.options(given), default_budget(given["max_cost"], given["max_tokens"]))
