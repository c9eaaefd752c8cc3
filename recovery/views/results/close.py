"""What closing a session did."""

from dataclasses import dataclass, field
from pathlib import Path

from recovery.continuity.boot.checkout import Checkout
from recovery.continuity.pages.files import Written
from recovery.store.report import Report
from recovery.views.results.doctor import Finding


@dataclass(slots=True)
class Closed:
    report: Report | None = None  # of the current session
    findings: list[Finding] = field(default_factory=list)
    handoff: Path | None = None
    pages: Written | None = None
    checkout: Checkout | None = None
    problems: list[str] = field(default_factory=list)  # the steps that failed; the others were still done
    unread_tokens: int = 0  # what it would take the agent that ran this to read its own session, if it should

    @property
    def sound(self) -> bool:
        return not self.problems and all(finding.status != "problem" for finding in self.findings)
