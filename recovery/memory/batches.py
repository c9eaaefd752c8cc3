"""The batches that were sent to a provider, as the activity log has them.

A batch is a charge with a few more fields. They hold hashes and amounts, and no text: not even the provider's id for
it, which redaction might take for a key.
"""

from datetime import datetime
from typing import Any

from pydantic import BaseModel, ValidationError

from recovery.core.errors import StoreError
from recovery.store import log


class Batch(BaseModel):
    # Logged before it is sent
    charge: str
    time: datetime
    server: str  # a hash of the provider and its address
    reserved: float
    rate: tuple[float, float]  # US dollars for a million tokens in, and out
    priced: bool  # false if that rate is only the highest known
    sessions: list[str]
    requests: dict[str, str]  # a hash of each request, and one of the step in a session's reading that it serves
    # Logged once the provider is known to have it
    accepted: str = ""  # a hash of the provider's id
    # Logged once it has ended
    cost: float | None = None
    unanswered: list[str] = []
    never_taken: bool = False

    @property
    def is_open(self) -> bool:
        return self.cost is None


def sent_to(server: str) -> list[Batch]:
    """Oldest first."""
    charges: dict[str, dict[str, Any]] = {}
    for entry in log.entries(log.SPEND):
        fields = charges.setdefault(str(entry.fields.get("charge")), {})
        fields |= entry.fields | ({"time": entry.time} if "reserved" in entry.fields else {})
    try:
        return [Batch.model_validate(fields) for fields in charges.values() if fields.get("server") == server]
    except ValidationError as error:
        raise StoreError("The log's entry for a batch is damaged. Run `recover index` without --batch.") from error
