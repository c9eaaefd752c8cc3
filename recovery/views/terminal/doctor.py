"""The findings of `recover doctor`."""

from recovery.core.text import plural
from recovery.views.results.doctor import Finding
from recovery.views.terminal.style import Style, Tone

_TONES: dict[str, Tone] = {"ok": "cyan", "note": "yellow", "problem": "red"}


def render_findings(findings: list[Finding], style: Style) -> str:
    problems = sum(finding.status == "problem" for finding in findings)
    lines = [
        style.paint(plural(problems, "problem").upper(), "red") if problems else style.paint("HEALTHY", "green"),
        "",
    ]
    for finding in findings:
        mark = "PROBLEM: " if finding.status == "problem" else ""
        lines += style.row(finding.topic, f"{mark}{finding.detail} {finding.next_step}", tone=_TONES[finding.status])
    return "\n".join(lines)
