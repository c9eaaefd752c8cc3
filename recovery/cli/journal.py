"""Print this project's latest days with any activity, and what is still open.

With --out, write daily entries, monthly roll-ups and 30- and 90-day narratives to DIR/journal.
No model is called unless --model is on the command line.
"""

import argparse
from typing import TYPE_CHECKING

from recovery.cli import flags
from recovery.cli.output import DONE, FAILED, print_json, print_text, warn
from recovery.continuity.journal.days import Journal, journal
from recovery.continuity.journal.threads import Thread
from recovery.continuity.pages.files import write_pages
from recovery.core.errors import UsageError
from recovery.core.text import plural, printable
from recovery.views.markdown.journal import journal_pages, narrative_page, render_journal

if TYPE_CHECKING:
    from recovery.stages.model.stage import ModelStage

_LINE_FIELDS = ("id", "time", "kind", "text", "why", "rejected", "tradeoff", "trusted", "pending", "deferred")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--days", type=flags.count, default=3, metavar="N", help="how many days to print (default: 3)")
    parser.add_argument("--out", type=flags.pages_folder, metavar="DIR", help="write the whole journal to DIR/journal")
    flags.add_model_flags(parser, window=False)


def run(arguments: argparse.Namespace) -> int:
    stage = _stage(arguments)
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
            return show_waiting(pending.requests, arguments.model, as_json=arguments.json)
        finally:
            meter.tell_spend()
        fields = meter.fields()
    pages = journal_pages(found) if arguments.out else {}
    result = write_pages(arguments.out, pages) if pages else None
    for message in [*problems, *(result.notices if result else [])]:
        warn(message)
    if arguments.json:
        fields |= {"written": list(map(str, result.written if result else [])), "problems": problems}
        print_json(_as_json(found, arguments.days) | fields | {"complete": not problems})
    elif result:
        counts = f"{plural(len(result.written), 'page')} written, {len(result.unchanged)} unchanged"
        print_text(printable(f"{arguments.out / 'journal'}: {counts}."))
    else:
        print_text(render_journal(found, arguments.days))
    return FAILED if problems else DONE


def _stage(arguments: argparse.Namespace) -> "ModelStage | None":
    if arguments.model in (None, "offline"):  # the config file's model is for reading sessions
        return None
    if not (arguments.out or arguments.json):
        raise UsageError("--model rewords the narratives, which are not printed. Add --out DIR or --json.")
    from recovery.stages.model.stage import ModelStage, default_budget

    return ModelStage.open(flags.options(arguments), default_budget(arguments.max_cost, arguments.max_tokens))


def _as_json(found: Journal, days: int) -> dict[str, object]:
    return {
        "days": [
            {"date": day, "lines": [{name: getattr(line, name) for name in _LINE_FIELDS} for line in found.days[day]]}
            for day in sorted(found.days, reverse=True)[:days]
        ],
        "open": list(map(_thread, found.open)),
        "closed": list(map(_thread, found.closed)),
        "narratives": [
            {
                "days": each.days,
                "start": each.start,
                "end": each.end,
                "model": each.model or None,
                "markdown": narrative_page(each, found.open),
            }
            for each in found.narratives
        ],
    }


def _thread(thread: Thread) -> dict[str, object]:
    fields = thread._asdict()
    line = fields.pop("line")
    return {name: getattr(line, name) for name in _LINE_FIELDS} | fields | {"closed_by": line.ended_by or None}
