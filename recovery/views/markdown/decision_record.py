"""A point as a decision record, in the manner of a repository's own."""

import re
from typing import NamedTuple

from recovery.core.markdown import inline, paragraph

_STATUSES = {"decision": "Accepted", "constraint": "Accepted", "ruled_out": "Rejected", "open_question": "Proposed"}
_HEADINGS = {"constraint": "Constraint", "ruled_out": "Ruled out", "open_question": "Question"}
_AUTHORS = {"user": "a developer", "agent": "a coding agent"}
_STATUS_VALUE = re.compile(r"(?im)(^#+ status\W*?\n\s*|^[-*|> \t]*status[*_ ]*[:|][*_ \t]*)[^\r\n|]+")


class Manner(NamedTuple):
    """How a repository writes its records."""

    title: str = "{title}"  # may have a {number} too
    field: str = "- {name}: {value}"  # empty for front matter
    status_heading: bool = False
    context: str = ""  # the heading of the reasons, if they come before the decision
    decision: str = ""


class Shareable(NamedTuple):
    id: str
    kind: str
    by: str
    date: str
    title: str
    statement: str
    why: str = ""
    rejected: tuple[tuple[str, str], ...] = ()
    tradeoff: str = ""
    files: tuple[str, ...] = ()
    before: str = ""
    corrected: bool = False


def render_record(point: Shareable, manner: Manner, number: int) -> str:
    status = _STATUSES[point.kind]
    fields = {
        "Status": "" if manner.status_heading else status,
        "Date": point.date,
        "From": _AUTHORS[point.by],
        "Files": ", ".join(f"`{file}`" for file in point.files if not re.search(r"[`'\s]", file)),
    }
    given = {name: value for name, value in fields.items() if value}
    parts = [f"# {manner.title.format(number=number, title=inline(point.title))}"]
    if manner.field:
        lines = (manner.field.format(name=name, value=value) for name, value in given.items())
        parts.append(("\n" if manner.field[:2] in ("- ", "* ") else "\n\n").join(lines))
    else:
        quoted = given | ({"Files": f"'{given['Files']}'"} if "Files" in given else {}) | {"Status": status.lower()}
        parts.insert(0, "\n".join(["---", *(f"{name.lower()}: {value}" for name, value in quoted.items()), "---"]))
    said = manner.decision or _HEADINGS.get(point.kind, "Decision"), paragraph(point.statement)
    reason = manner.context or "Why", paragraph(point.why)
    options = (f"- {paragraph(option)}" + (why and f"\n  - {paragraph(why)}") for option, why in point.rejected)
    sections = [
        ("Status", status if manner.status_heading else ""),
        *((reason, said) if manner.context else (said, reason)),
        ("Rejected options", "\n".join(options)),
        ("Consequences", paragraph(point.tradeoff)),
        ("Replaces", paragraph(point.before)),
    ]
    return "\n\n".join([*parts, *(f"## {heading}\n\n{text}" for heading, text in sections if text)]) + "\n"


def with_status(markdown: str, successor: str) -> str:
    """As it is, but superseded by the file at this relative path, or with none, deprecated."""
    name = successor.rpartition("/")[2].removesuffix(".md")
    linked = f"Superseded by [{inline(name)}]({successor.replace(' ', '%20')})" if successor else "Deprecated"
    if markdown.lstrip("\ufeff").startswith("---"):
        linked = f"superseded by {successor}" if successor else "deprecated"
    changed, count = _STATUS_VALUE.subn(lambda found: found[1] + linked, markdown, count=1)
    return changed if count else f"{markdown.rstrip()}\n\n## Status\n\n{linked}\n"
