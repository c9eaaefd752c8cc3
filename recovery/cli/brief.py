"""Print the boot brief. It imports no click, so that a bare `recover boot` stays quick."""

from recovery.cli.output import DONE, print_json, print_text
from recovery.continuity.boot.brief import boot, briefs
from recovery.memory import database
from recovery.views.markdown.brief import DEFAULT_BUDGET, render_brief, render_enough


@database.kept_open()
def print_brief(budget: int = DEFAULT_BUDGET, *, as_json: bool) -> int:
    if as_json:
        from recovery.views.brief_json import brief_json

        brief = boot()
        print_json(brief_json(brief, render_brief(brief, budget)))
    else:
        print_text(render_enough(briefs("."), budget).text)
    return DONE
