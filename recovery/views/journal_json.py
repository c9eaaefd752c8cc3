"""The journal as JSON."""

from recovery.continuity.journal.days import Journal
from recovery.continuity.journal.lines import JournalLine
from recovery.continuity.journal.threads import Thread
from recovery.views.markdown.journal import narrative_page

_LINE_FIELDS = (
    "id",
    "time",
    "kind",
    "text",
    "why",
    "rejected",
    "tradeoff",
    "trusted",
    "pending",
    "deferred",
    "was",
    "replaced_on",
)


def journal_json(found: Journal, days: int) -> dict[str, object]:
    return {
        "days": [
            {"date": day, "lines": list(map(_line, found.days[day]))} for day in sorted(found.days, reverse=True)[:days]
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


def _line(line: JournalLine) -> dict[str, object]:
    said = [{"speaker": speaker, "text": text} for speaker, text, _ in line.said]
    return {name: getattr(line, name) for name in _LINE_FIELDS} | ({"said": said} if said else {})


def _thread(thread: Thread) -> dict[str, object]:
    fields = thread._asdict()
    line = fields.pop("line")
    return _line(line) | fields | {"closed_by": line.ended_by or None}
