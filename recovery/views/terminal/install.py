"""What `install` and `uninstall` change, as text and as JSON."""

import json

from recovery.views.results.install import Edit, backup_of


def render_edits(edits: list[Edit]) -> str:
    lines = []
    for edit in edits:
        lines.append(f"{edit.path}" + (f"  (backup: {backup_of(edit.path).name})" if edit.backup is not None else ""))
        lines += [f"  {change.action:<7}{change.what:<23}{change.command}".rstrip() for change in edit.changes]
    return "\n".join(lines)


def edit_fields(edits: list[Edit]) -> list[dict[str, object]]:
    return [
        {
            "path": str(edit.path),
            "backup": None if edit.backup is None else str(backup_of(edit.path)),
            "changes": [change._asdict() for change in edit.changes],
        }
        for edit in edits
    ]


def render_uninstall(title: str, edits: list[Edit], *, applied: bool) -> str:
    if not edits:
        return f"recover is not installed in {title}."
    if not applied:
        return f"{render_edits(edits)}\n\nNothing was changed: this was a dry run."
    return (
        f"{render_edits(edits)}\n\nRemoved from {title}. "
        "Stored sessions stay, and so does a nightly job, until `recover schedule --remove`."
    )


def render_manual_steps(known: list[str], mcp: object, instructions: str) -> str:
    """What to add by hand, for an agent that is none of those `known`."""
    return (
        f"Nothing was changed: recover edits the settings of {', '.join(known)} only.\n\n"
        f"Add this to the agent's MCP settings:\n\n{json.dumps(mcp, indent=2, ensure_ascii=False)}\n\n"
        f"And this to your project's AGENTS.md:\n\n{instructions}"
    )
