"""Show which agents were found, where, and for how long they keep transcripts; and check the store."""

from dataclasses import asdict

from recovery.agents.install.health import check_installed
from recovery.cli.command import command
from recovery.cli.output import DONE, FAILED, print_json, print_text, style
from recovery.operations.doctor import examine_machine
from recovery.views.terminal.doctor import render_findings


@command(__doc__)
def run(as_json: bool) -> int:
    findings = examine_machine(check_installed)
    healthy = all(finding.status != "problem" for finding in findings)
    if as_json:
        print_json({"healthy": healthy, "findings": [asdict(finding) for finding in findings]})
    else:
        print_text(render_findings(findings, style()))
    return DONE if healthy else FAILED
