"""How a run over many sessions pays for its requests: one at a time, or in a batch at half the price."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from extractors.llm.answer import Answer
from extractors.llm.budget import Budget, billed_rate, worst_case
from extractors.llm.model import Model, ModelError, ModelUnavailableError, PendingError, Reply, Request
from extractors.llm.prices import BATCH_SHARE, Price
from extractors.llm.providers.hosted import HostedModel
from recovery.core.ids import digest
from recovery.memory.batches import Batch
from recovery.memory.spending import MonthlyAccount
from recovery.operations.index.batch_results import SentBatches, age, sent_name

MOST_TRIES = 3
_TRIES_COUNT_FOR = timedelta(days=7)
_MOST_REQUESTS = 200  # in one batch, which keeps it far below the providers' limits in bytes


class RunBudget(Budget):
    """Remembers a refusal that every later request would meet too: the cap, a bad key, a spent quota."""

    refusal = ""

    def ask(self, model: Model, request: Request, price: Price | None) -> Reply:
        try:
            return super().ask(model, request, price)
        except ModelUnavailableError as error:
            self.refusal = str(error)
            raise


@dataclass(frozen=True)
class _Queued:
    request: Request
    session: str
    step: str
    dollars: float


class BatchBudget(RunBudget):
    """Answers any request from a batch that has ended, and else queues it and leaves it pending.

    Call `begin`, then `turn_to` before each session, then `send`.
    """

    def begin(self, model: HostedModel, price: Price | None, account: MonthlyAccount) -> None:
        """Take in the batches that have ended. Raises `ModelError` if the provider cannot be asked."""
        full = billed_rate(model, price)
        self._rate, self._priced = Price(full.input * BATCH_SHARE, full.output * BATCH_SHARE), price is not None
        self._month, self._queue = account, dict[str, _Queued]()
        self.sent = SentBatches(model)
        try:
            self.sent.catch_up()
        finally:
            self.spent += self.sent.spent

    def turn_to(self, session: str, turns: int) -> None:
        self._session, self._turns = session, turns

    def has_sent(self, session: str) -> bool:
        return any(session in batch.sessions for batch in self.sent.all)

    def is_waiting(self, session: str) -> bool:
        return any(session in batch.sessions for batch in self.sent.open)

    def is_on_its_way(self, request: Request) -> bool:
        return any(self._name(request) in batch.requests for batch in self.sent.open)

    def ask(self, model: Model, request: Request, price: Price | None) -> Reply:
        name = self._name(request)
        taken = [batch for batch in self.sent.all if not batch.is_open and not batch.never_taken]
        tries = [batch for batch in taken if name in batch.requests]
        if paid := [batch for batch in tries if name not in batch.unanswered]:
            return self.sent.answer(paid[-1], name)
        if sum(age(batch) < _TRIES_COUNT_FOR for batch in tries) >= MOST_TRIES:
            raise ModelError(f"{MOST_TRIES} batches gave no answer to this request. Leave out --batch to see why.")
        if not (self.refusal or name in self._queue or self.is_waiting(self._session) or self.is_on_its_way(request)):
            step = digest(self._session, self._turns, model.spec, request.schema.get("title"))
            if not tries and request.schema.get("title") != Answer.__name__ and _was_answered(step, taken):
                # A later round quotes the workspace. In a busy one, each night's answer would be out of date.
                return super().ask(model, request, price)
            self._enqueue(name, _Queued(request, self._session, step, self._rate.of(worst_case(request))), price)
        raise PendingError(request)

    def send(self) -> None:
        """Raises `ModelError` if a batch was not taken, or if it is not known whether it was."""
        queued = list(self._queue.items())
        self._queue.clear()
        for start in range(0, len(queued), _MOST_REQUESTS):
            self._send(dict(queued[start : start + _MOST_REQUESTS]))

    def _name(self, request: Request) -> str:
        return digest(self.sent.model.spec, request.name)

    def _enqueue(self, name: str, queued: _Queued, price: Price | None) -> None:
        together = queued.dollars + sum(each.dollars for each in self._queue.values())
        try:
            if together and together > self._month.left():
                raise self._month.refusal(together)
            # Open batches count, or each run that only came to look would send as much again.
            self.hold(worst_case(queued.request), price, self._rate, sum(batch.reserved for batch in self.sent.open))
        except ModelUnavailableError as error:
            self.refusal = str(error)
        else:
            self._queue[name] = queued

    def _send(self, queued: dict[str, _Queued]) -> None:
        model, dollars = self.sent.model, sum(each.dollars for each in queued.values())
        next(model.batches(), None)  # a wrong key or a dead network shows here, before anything is in doubt
        about = {
            "server": self.sent.server,
            "rate": (self._rate.input, self._rate.output),
            "priced": self._priced,
            "sessions": sorted({each.session for each in queued.values()}),
            "requests": {name: each.step for name, each in queued.items()},
        }
        charge = self._month.reserve(model.spec, dollars, **about)
        batch = Batch.model_validate(about | {"charge": charge, "time": datetime.now(UTC), "reserved": dollars})
        self.sent.all.append(batch)
        try:
            remote = model.send_batch(charge, {sent_name(charge, name): each.request for name, each in queued.items()})
        except ModelError as error:
            if error.turned_down:
                self.sent.note(batch, cost=0.0, never_taken=True)
            raise
        self.sent.note(batch, accepted=digest(remote))


def _was_answered(step: str, taken: list[Batch]) -> bool:
    return any(own == step and name not in batch.unanswered for batch in taken for name, own in batch.requests.items())
