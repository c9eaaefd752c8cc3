"""What `install` and `uninstall` change, as text and as JSON."""

from recovery.views.results.install import Edit, backup_of


def render_edits(edits: list[Edit]) -> str:
    lines = []
    for edit in edits:
        lines.append(f"{edit.path}" + (f"  (backup: {backup_of(edit.path).name})" if edit.backup is not None else ""))
        lines += [f"  {change.action:<7}{change.what:<23}{change.command}" for change in edit.changes]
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
