"""Keep a session in the store. A broken store must not cost the user the report."""

from dataclasses import dataclass

from recovery.core.errors import ForgottenError, StoreError
from recovery.memory import write
from recovery.stages.model.answers import forget_answers
from recovery.stages.verdict import Judged
from recovery.store.records import Saved
from recovery.store.report import Report


@dataclass(frozen=True, slots=True)
class Recorded:
    report: Report  # it says why, if the session was not saved
    saved: Saved | None = None
    failure: StoreError | None = None


def record(judged: Judged) -> Recorded:
    report = judged.report
    try:
        return Recorded(report, write.save(judged.checked.record))
    except ForgottenError as error:
        forget_answers(report.session.id)
        return Recorded(report.model_copy(update={"notes": [*report.notes, str(error)], "forgotten": True}))
    except StoreError as error:
        problems, verdict = (
            [*report.problems, f"Not saved: {error}"],
            "recover" if report.verdict == "recover" else "unsure",
        )
        return Recorded(
            report.model_copy(update={"problems": problems, "complete": False, "verdict": verdict}), None, error
        )
