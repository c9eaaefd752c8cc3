"""Find out what became of the batches that were sent, settle those that have ended, and fetch their answers."""

from datetime import UTC, datetime, timedelta
from functools import cached_property
from itertools import takewhile

from extractors.llm.budget import Spend
from extractors.llm.model import ModelError, Reply
from extractors.llm.prices import Price
from extractors.llm.providers.hosted import HostedModel, RemoteBatch, Unanswered
from recovery.core.ids import digest
from recovery.core.text import plural
from recovery.memory import batches, spending
from recovery.memory.batches import Batch

RESULTS_KEPT = timedelta(days=29)
TIME_TO_SHOW_UP = timedelta(minutes=5)  # in the provider's list, for a batch whose sending was cut off
_CLOCKS_APART = timedelta(days=1)


def age(batch: Batch) -> timedelta:
    return datetime.now(UTC) - batch.time


def sent_name(charge: str, request: str) -> str:
    """With the charge in it, a result proves whose batch it is from."""
    return f"{charge}-{request}"


class SentBatches:
    """Those of one server. The log and the provider hold all that is known of them, and no cache any of it."""

    def __init__(self, model: HostedModel) -> None:
        self.model, self.server = model, digest(model.provider, model.endpoint.url.rstrip("/"))
        self.all = [batch for batch in batches.sent_to(self.server) if age(batch) < RESULTS_KEPT]
        self.spent = Spend()  # by the batches that this run settled
        self.problems: list[str] = []
        self._results: dict[str, dict[str, Reply | ModelError]] = {}

    @property
    def open(self) -> list[Batch]:
        return [batch for batch in self.all if batch.is_open]

    def note(self, batch: Batch, **fields: object) -> None:
        spending.amend(batch.charge, fields)
        for name, value in fields.items():
            setattr(batch, name, value)

    def catch_up(self) -> None:
        """Raises `ModelError` if the provider cannot be asked."""
        for batch in self.open:
            if not batch.accepted:
                self._look_for(batch)
            if not batch.accepted:
                continue
            if not (remote := self._listed.get(batch.accepted)):
                if age(batch) > TIME_TO_SHOW_UP:
                    self.problems.append(str(self._missing(batch)))
            elif remote.ended:
                self._settle(batch, remote)

    def answer(self, batch: Batch, request: str) -> Reply:
        """One that was paid for. Raises `ModelError` if it is of no use, or cannot be fetched."""
        remote = self._listed.get(batch.accepted)
        outcome = self._fetch(remote).get(sent_name(batch.charge, request)) if remote else None
        if not isinstance(outcome, Reply):
            raise outcome or self._missing(batch)
        return outcome

    def _look_for(self, batch: Batch) -> None:
        """The run that sent it never heard back. It is sent again only once it is certain not to be there."""
        claimed, in_doubt = {each.accepted for each in self.all}, age(batch) < TIME_TO_SHOW_UP
        for key, remote in self._listed.items():
            ours = remote.label == batch.charge
            alike = remote.label is None and remote.size == len(batch.requests) and key not in claimed
            if alike and remote.created > (batch.time - _CLOCKS_APART).timestamp():
                in_doubt |= not remote.ended
                ours = remote.ended and any(name.startswith(batch.charge) for name in self._fetch(remote))
            if ours:
                self.note(batch, accepted=key)
                return
        if not in_doubt:
            self.note(batch, cost=0.0, never_taken=True)

    def _settle(self, batch: Batch, remote: RemoteBatch) -> None:
        results, rate = self._fetch(remote), Price(*batch.rate)
        cost, reasons = 0.0, {}
        for request in batch.requests:
            outcome = results.get(sent_name(batch.charge, request), Unanswered(remote.why))
            if isinstance(outcome, Unanswered):
                reasons[request] = str(outcome)
            elif outcome.usage:
                cost += rate.of(outcome.usage)
                self.spent += Spend.of(outcome.usage, rate if batch.priced else None)
            else:
                cost += batch.reserved / len(batch.requests)
        self.note(batch, cost=round(cost, 6), unanswered=list(reasons))
        if reasons:
            self.problems.append(
                f"{len(reasons)} of {plural(len(batch.requests), 'request')} in the batch {remote.id} got no answer "
                f"({', '.join(list(dict.fromkeys(reasons.values()))[:3])}). They cost nothing, and will be tried again."
            )

    def _fetch(self, remote: RemoteBatch) -> dict[str, Reply | ModelError]:
        if remote.id not in self._results:
            self._results[remote.id] = self.model.batch_results(remote.id)
        return self._results[remote.id]

    @cached_property
    def _listed(self) -> dict[str, RemoteBatch]:
        since = (min(batch.time for batch in self.all) - _CLOCKS_APART).timestamp()
        return {digest(each.id): each for each in takewhile(lambda each: each.created > since, self.model.batches())}

    def _missing(self, batch: Batch) -> ModelError:
        return ModelError(
            f"{self.model.endpoint.host} does not have the batch of {batch.time:%Y-%m-%d}. Use the key that sent it, "
            "or pay for a session again with `recover ID --model M`."
        )
