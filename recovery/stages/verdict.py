"""Say discard or recover, from the items at risk as the user has reviewed them."""

from dataclasses import dataclass

from recovery.memory.corrections import corrected
from recovery.memory.state.joined import with_state
from recovery.stages.check import Checked
from recovery.store.report import Report


@dataclass(frozen=True, slots=True)
class Judged:
    checked: Checked
    report: Report  # for showing: a run's threshold and the user's reviews are never stored in a record

    @property
    def at_risk(self) -> bool:
        return self.report.verdict != "discard"


def verdict(checked: Checked, threshold: float) -> Judged:
    reviewed = corrected(checked.record, checked.workspace, threshold)
    return Judged(checked, with_state(reviewed, checked.workspace).report)
