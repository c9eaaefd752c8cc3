"""Money spent on models, kept in the activity log, and the cap for the month.

A charge is logged before its request is sent, at the most that it could come to, and again when its cost is known.
One that is never settled, because the run was killed, goes on counting in full.
"""

import math
import os
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime

from extractors.llm.model import ModelUnavailableError
from recovery.core.errors import StoreError
from recovery.core.ids import ID_LENGTH
from recovery.core.locks import locked
from recovery.memory import write
from recovery.store import log


def spent_this_month() -> float:
    """In US dollars, with what is reserved. A charge belongs to the month, in UTC, in which it was reserved."""
    month = datetime.now(UTC).strftime("%Y-%m")
    reserved, settled = dict[str, float](), dict[str, float]()
    for entry in log.entries(log.SPEND):
        charge = str(entry.fields.get("charge"))
        if isinstance(cost := entry.fields.get("cost"), int | float):
            settled[charge] = cost
        elif isinstance(most := entry.fields.get("reserved"), int | float) and entry.time.startswith(month):
            reserved[charge] = most
    return sum(settled.get(charge, most) for charge, most in reserved.items())


class MonthlyAccount:
    def __init__(self, cap: float | None) -> None:
        self.cap = cap

    def left(self) -> float:
        return math.inf if self.cap is None else self.cap - spent_this_month()

    def refusal(self, dollars: float) -> ModelUnavailableError:
        return ModelUnavailableError(
            f"the next request could take this month's spend to ${spent_this_month() + dollars:.2f}, over the cap of "
            f"${self.cap:g}. Raise max_monthly_cost in your settings, or wait for next month."
        )

    def reserve(self, model: str, dollars: float, **about: object) -> str:
        """Log a charge and give its id. Raises `ModelUnavailableError` if it does not fit, or cannot be logged."""
        charge = os.urandom(ID_LENGTH // 2).hex()
        try:
            with locked("spending"):
                if dollars and dollars > self.left():
                    raise self.refusal(dollars)
                write.append(log.SPEND, "", {"charge": charge, "model": model, "reserved": round(dollars, 6), **about})
        except StoreError as error:
            if self.cap is not None or about:
                raise ModelUnavailableError(f"the spend cannot be logged, so nothing is sent. {error}") from error
        return charge

    def settle(self, charge: str, dollars: float) -> None:
        with suppress(StoreError):  # then the reservation stands, which errs high
            amend(charge, {"cost": round(dollars, 6)})


def amend(charge: str, fields: Mapping[str, object]) -> None:
    write.append(log.SPEND, "", {"charge": charge, **fields})
