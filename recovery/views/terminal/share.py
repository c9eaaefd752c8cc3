"""What `recover share` did."""

from recovery.core.text import one_line, plural
from recovery.views.results.share import Shared


def render_shared(shared: Shared) -> str:
    headings = ("Would add", "Would update") if shared.dry_run else ("Added", "Updated")
    lines = []
    for heading, files in zip((*headings, "Left as it is"), (shared.added, shared.updated, shared.kept), strict=True):
        lines += [f"{heading} ({len(files)})"] if files else []
        lines += [f"  {one_line(each.file)}{each.note and f'  ({each.note})'}" for each in files]
    if shared.held:
        lines.append(f"Held back ({len(shared.held)}): settle each in `recover review`, or add it with --only ID")
        lines += [f"  {each.id[:8]}  {one_line(each.title)}  ({each.note})" for each in shared.held]
    if shared.added or shared.updated:
        lines.append(
            "Nothing was written." if shared.dry_run else "Nothing was committed. Read them, then commit them."
        )
    elif shared.unchanged or shared.kept or shared.held or shared.files:
        lines.append(f"Nothing new to share. The repository has {plural(shared.files, 'shared point')}.")
    else:
        lines.append("Nothing to share: no decision, constraint or dead end stands. `recover log` states one.")
    if shared.unread:
        lines.append(
            f'No model has read {plural(shared.unread, "session")}. Ask your agent to "catch up on this project".'
        )
    return "\n".join(lines)
