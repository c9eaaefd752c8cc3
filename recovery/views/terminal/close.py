"""What `recover close` did."""

from dataclasses import asdict

from recovery.core.labels import short
from recovery.core.text import printable
from recovery.views.markdown.brief import unsaved_work
from recovery.views.results.close import Closed
from recovery.views.terminal.style import Style

OWN_READING = (
    'To finish closing, call the MCP tool `recover_session` with session "current" and read_closely true, '
    "and answer its requests."
)


def render_closed(closed: Closed, style: Style) -> str:
    lines = [style.paint("CLOSED", "green") if closed.sound else style.paint("CLOSED WITH PROBLEMS", "red"), ""]
    if report := closed.report:
        lines += style.row("Session", f"{short(report.session.id)}, {report.verdict}: {report.reason}.")
    else:
        lines += style.row("Session", "No current session was found.")
    problems = [f"{each.detail} {each.next_step}" for each in closed.findings if each.status == "problem"]
    lines += [] if problems else style.row("Store", "The integrity checks pass.")
    lines += [line for problem in closed.problems + problems for line in style.row("Problem", problem, tone="red")]
    if pages := closed.pages:
        lines += style.row("Pages", f"Wrote {', '.join(map(str, pages.written))}" if pages.written else "No change.")
        lines += [line for notice in pages.notices for line in style.row("", notice)]
    work = unsaved_work(closed.checkout) if closed.checkout else ["This folder is not in a repository."]
    for number, text in enumerate(work or ["Everything is committed and pushed."]):
        lines += style.row("" if number else "Git", text)
    saved = f"Handoff: {printable(str(closed.handoff))}" if closed.handoff else "No handoff was saved."
    lines += ["", saved]  # not wrapped, so that the path can be copied
    if closed.unread_tokens:
        lines += ["", f"No model has read this session yet (about {closed.unread_tokens:,} tokens). {OWN_READING}"]
    return "\n".join(lines)


def closed_json(closed: Closed) -> dict[str, object]:
    checkout = closed.checkout
    return {
        "sound": closed.sound,
        "unread_tokens": closed.unread_tokens,
        "next_step": OWN_READING if closed.unread_tokens else "",
        "report": closed.report and closed.report.model_dump(mode="json"),
        "findings": [asdict(finding) for finding in closed.findings],
        "problems": closed.problems,
        "handoff": closed.handoff and str(closed.handoff),
        "pages": closed.pages and closed.pages.as_json(),
        "uncommitted": checkout.uncommitted if checkout and checkout.branch else None,
        "unpushed": checkout.unpushed if checkout and checkout.has_remote else None,
    }
