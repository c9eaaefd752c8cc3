"""A model's closer reading: what it would cost, asking only for what is new, and fitting the result to the record."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace

from extractors import llm
from extractors.llm.budget import Budget, Spend
from extractors.llm.exchange import ExchangeModel
from extractors.llm.extraction import ReadSoFar, Retrieve
from extractors.llm.linking import is_link_request
from extractors.llm.prices import PRICES, Price
from extractors.llm.providers.hosted import HostedModel
from extractors.llm.rounds import estimate
from extractors.llm.windows import MIN_WINDOW_CHARS
from extractors.schema import Extraction, Item
from recovery.core.config import load_config
from recovery.core.errors import StoreError, UsageError
from recovery.core.options import Options
from recovery.core.redaction import redactor
from recovery.memory.spending import MonthlyAccount
from recovery.stages.inspect import with_extraction
from recovery.stages.model.answers import LINKS, Answers
from recovery.store.record import PARTIAL, read_so_far
from recovery.store.records import Record
from recovery.workspace.assessment import note_index
from recovery.workspace.folder import Workspace

PASSAGES_AN_ITEM = 5


@dataclass(frozen=True)
class Plan:
    """The requests to send next, and an estimate that includes a second round still to come."""

    requests: list[llm.Request] = field(default_factory=list)
    estimate: Spend = field(default_factory=Spend)


class ConnectedAgent:
    """The caller answers: `read` raises `PendingError` with the requests, and `submit` takes each answer."""

    spec = "agent"

    def answer(self, request: llm.Request) -> llm.Reply:
        raise llm.PendingError(request)


@dataclass
class ModelStage:
    """One model and one budget, for any number of sessions."""

    model: llm.Model
    budget: Budget = field(default_factory=Budget)
    price: Price | None = None
    base_url: str | None = None
    window: int = llm.WINDOW_CHARS
    announce: Callable[[Plan], None] = lambda _: None  # called before a session's first request

    @classmethod
    def open(cls, options: Options, budget: Budget | None = None) -> "ModelStage | None":
        """None if the options name no model. Sends nothing."""
        if options.model == "offline":
            return None
        try:
            model = llm.open_model(options.model, options.base_url)
        except ValueError as error:
            raise UsageError(str(error)) from error
        config, budget = load_config(), budget or default_budget()
        budget.account = MonthlyAccount(config.max_monthly_cost)
        if isinstance(model, HostedModel):
            model.effort = config.effort
        own = config.prices.get(model.spec)
        price = Price(*own) if own else PRICES.get(model.spec)
        window = max(options.window or llm.WINDOW_CHARS, MIN_WINDOW_CHARS)
        return cls(model, budget, price, options.base_url, window)

    def has_work(self, record: Record, workspace: Workspace | None, options: Options) -> bool:
        """Whether to read a session at all. A reading is not paid for again unless it has grown, or the user asks."""
        if not (so_far := read_so_far(record)) or _has_grown(record, so_far[0]) or options.force:
            return True
        if (
            record.report.extractor != self.model.spec
            and options.again
            and not isinstance(self.model, ExchangeModel | ConnectedAgent)
        ):
            return True
        # An exchange folder that holds every answer is read again, so that one that was corrected there counts.
        return isinstance(self.model, ExchangeModel) and not self.plan(record, workspace).requests

    def plan(self, record: Record, workspace: Workspace | None) -> Plan:
        """Sends and stores nothing."""
        return self._plan(record, _retriever(record, workspace))

    def read(self, record: Record, workspace: Workspace | None) -> Record:
        """The record with the model's items. Raises `PendingError` when someone else is to answer."""
        retrieve = _retriever(record, workspace)
        self.announce(self._plan(record, retrieve))
        return _with_reading(record, self._extract(record, retrieve, self._ask))

    def ask_once(self, owner: str, request: llm.Request) -> llm.Reply:
        """A request that stands alone, within the budget. Its answer is cached under `owner`."""
        with suppress(llm.PendingError):
            return self._recall(owner, request)
        self.announce(Plan([request], estimate([request], self.price)))
        return self._ask(owner, request)

    def has_answer(self, owner: str, request: llm.Request) -> bool:
        with suppress(llm.PendingError):
            return bool(self._recall(owner, request))
        return False

    def submit(self, session_id: str, request: llm.Request, answer: str) -> None:
        """Takes the answer to a pending request. Raises `ModelError` if it is off the schema."""
        self._answers(LINKS if is_link_request(request) else session_id).put(request, llm.Reply(answer))

    def _plan(self, record: Record, retrieve: Retrieve) -> Plan:
        try:
            self._extract(record, retrieve, self._recall)
        except llm.PendingError as pending:
            return Plan(pending.requests, estimate(pending.requests, self.price))
        return Plan()

    def _extract(self, record: Record, retrieve: Retrieve, ask: Callable[[str, llm.Request], llm.Reply]) -> Extraction:
        so_far = read_so_far(record)
        grown = ReadSoFar(*so_far, record.report.reading) if so_far and _has_grown(record, so_far[0]) else None
        return llm.extract(record.turns, _ForSession(self.model.spec, record.id, ask), self.window, retrieve, grown)

    def _recall(self, session_id: str, request: llm.Request) -> llm.Reply:
        # An exchange folder is its own cache: an answer that is corrected there must count.
        known = self.model if isinstance(self.model, ExchangeModel) else self._answers(session_id)
        if reply := known.get(request):
            return reply
        raise llm.PendingError(request)

    def _ask(self, session_id: str, request: llm.Request) -> llm.Reply:
        with suppress(llm.PendingError):
            return self._recall(session_id, request)
        if isinstance(self.model, ExchangeModel | ConnectedAgent):  # they spend nothing
            return self.model.answer(request)
        reply = self.budget.ask(self.model, request, self.price)
        with suppress(StoreError):  # saving the record meets the same trouble, and reports it
            self._answers(session_id).put(request, reply)
        return reply

    def _answers(self, session_id: str) -> Answers:
        return Answers(session_id, f"{self.model.spec} {self.base_url or ''}")


@dataclass(frozen=True)
class _ForSession:
    spec: str
    session_id: str
    ask: Callable[[str, llm.Request], llm.Reply]

    def answer(self, request: llm.Request) -> llm.Reply:
        return self.ask(self.session_id, request)


def default_budget(max_cost: float | None = None, max_tokens: int | None = None) -> Budget:
    """Each cap is the one given, else the config file's, else the default."""
    config, budget = load_config(), Budget()
    budget.max_cost = next(cap for cap in (max_cost, config.max_cost, budget.max_cost) if cap is not None)
    budget.max_tokens = max_tokens or config.max_tokens or budget.max_tokens
    return budget


def _has_grown(record: Record, next_turn: int) -> bool:
    """Whether anything was said since. Tool calls and events alone hold no judgment."""
    return any(turn.role in ("user", "agent", "plan") and turn.via != "command" for turn in record.turns[next_turn:])


def _retriever(record: Record, workspace: Workspace | None) -> Retrieve:
    index, redact = note_index(record.turns, workspace), redactor()

    def retrieve(item: Item) -> list[llm.Passage]:
        return [llm.Passage(redact(note.where), redact(note.text)) for note in index.nearest(item, PASSAGES_AN_ITEM)]

    return retrieve


def _with_reading(record: Record, extraction: Extraction) -> Record:
    if extraction.problems:
        return _with_partial_reading(record, extraction)
    doubted = [] if extraction.items else [item for item in record.report.items if item.trusted and item.at_risk]
    if not doubted:
        return with_extraction(record, extraction)
    note = f"{extraction.extractor} found nothing, so the trusted points that were found before are kept"
    read = with_extraction(record, extraction.model_copy(update={"items": doubted, "doubts": [note]}))
    read.report.notes = list(dict.fromkeys([*read.report.notes, note]))
    return read


def _with_partial_reading(record: Record, extraction: Extraction) -> Record:
    """Marked as a model's, as far as its items reach, so that no offline pass replaces them."""
    read = with_extraction(record, extraction)
    if not extraction.items or read_so_far(record):  # an earlier, finished reading still says how far it went
        return read
    read.report.extractor = extraction.extractor + PARTIAL
    lines = [cited.line for item in extraction.items for cited in item.evidence if not cited.file]
    return replace(read, model_read_to=max([record.model_read_to, *lines]))
