"""Say that a later point replaces, answers or repeats an earlier one, or shows it done. With no ids, list the links.

recover link 4f2a replaces 9c1b --why "we moved to Postgres"

`recover dismiss ID` undoes a link, and `recover confirm ID` settles a dispute in its favour.
"""

import click

from recovery.cli.command import command
from recovery.cli.output import DONE, print_json, print_text, style
from recovery.core.errors import UsageError
from recovery.memory.link_log import RELATIONS
from recovery.memory.projects.identity import key_of
from recovery.operations.linking import link, shown
from recovery.views.terminal.links import link_json, render_links


@command(__doc__)
@click.argument("later", required=False, help="the id of a point or a log entry; its start is enough")
@click.argument(
    "relation", required=False, type=click.Choice(RELATIONS), metavar="[RELATION]", help=", ".join(RELATIONS)
)
@click.argument("earlier", required=False, help="likewise")
@click.option("--why", default="", metavar="TEXT", help="the reason")
def run(later: str | None, relation: str | None, earlier: str | None, why: str, as_json: bool) -> int:
    if (later or why) and not earlier:
        raise UsageError("A link has two ends. Give them as: recover link LATER replaces EARLIER")
    links = shown(key_of("."), [link(later, relation, earlier, why=why)] if later and relation and earlier else None)
    if as_json:
        print_json({"links": list(map(link_json, links))})
    else:
        print_text(render_links(links, style()))
    return DONE
