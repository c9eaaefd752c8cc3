"""Print the boot brief. It imports no click, so that a bare `recover boot` stays quick."""

from recovery.cli.output import DONE, print_json, print_text
from recovery.continuity.boot.brief import boot
from recovery.views.markdown.brief import DEFAULT_BUDGET, render_brief


def print_brief(budget: int = DEFAULT_BUDGET, *, as_json: bool) -> int:
    brief = boot()
    fitted = render_brief(brief, budget)
    if as_json:
        from recovery.views.brief_json import brief_json

        print_json(brief_json(brief, fitted))
    else:
        print_text(fitted.text)
    return DONE
