"""Two rounds: ask about each window on its own, then reconcile the items and judge them against the workspace."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from extractors.grounding import QuoteFinder
from extractors.llm.answer import Answer, to_item, to_reading
from extractors.llm.asking import build_request, parse
from extractors.llm.condense import condense
from extractors.llm.model import Model, ModelError, ModelUnavailableError, PendingError, Request
from extractors.llm.parts import joined
from extractors.llm.review import apply_review
from extractors.llm.review_request import Draft, Passage, Review, review_request
from extractors.llm.windows import WINDOW_CHARS, Window, split
from extractors.schema import Extraction, Item, Reading
from extractors.turns import Turn

Retrieve = Callable[[Item], Sequence[Passage]]


@dataclass(frozen=True)
class ReadSoFar:
    """An earlier reading of a session that has grown since."""

    next_turn: int  # the first that it did not see
    items: Sequence[Item] = ()
    reading: Reading | None = None


def request_for(window: Window) -> Request:
    """It names neither the window's number nor their count: a grown session repeats its earlier requests exactly."""
    earlier = f"<earlier>\n{window.lead_in}\n</earlier>\n\n" if window.lead_in else ""
    user = f"{earlier}<transcript>\n{window.text}\n</transcript>\n\nWrite down what this transcript supports."
    return build_request("prompt.md", user, Answer)


def extract(
    turns: Sequence[Turn],
    model: Model,
    window_chars: int = WINDOW_CHARS,
    retrieve: Retrieve = lambda _: (),
    so_far: ReadSoFar | None = None,
) -> Extraction:
    """Have a model read a conversation, or with `so_far`, only its new turns.

    A model's failure is never raised: it is listed in `problems`, beside the items found so far.
    `retrieve` gives the workspace's passages for an item. Without a second round, items stay `unchecked`.
    Raises `PendingError` with all of a round's unanswered requests.
    """
    so_far = so_far or ReadSoFar(0)
    result = Extraction(extractor=model.spec, reading=so_far.reading)
    windows = split(condense(turns), window_chars, so_far.next_turn)
    drafts = _most_important_first(
        _carried(so_far, turns) + _read_windows(turns, windows, model, result, bool(so_far.items))
    )
    result.items = [draft.item for draft in drafts]
    if result.problems:  # a review of some of the items would have to be paid for again
        return result
    drafts = [replace(draft, nearest=retrieve(draft.item)) for draft in drafts]
    passages = list(dict.fromkeys(passage for draft in drafts for passage in draft.nearest))
    if passages or any(draft.unseen_from for draft in drafts):
        try:
            review = parse(model.answer(review_request(drafts, passages, turns)), Review)
            result.items = apply_review(review, drafts, passages)
        except ModelError as error:
            result.problems.append(f"{model.spec}, second round: {error}")
    return result


def _carried(so_far: ReadSoFar, turns: Sequence[Turn]) -> list[tuple[int, Draft]]:
    """Its items as those of a first part, so that the second round holds them against what came after."""
    read = [turn.line if not turn.file else 0 for turn in turns[: so_far.next_turn]]

    def latest_turn(item: Item) -> int:
        line = max(each.line if not each.file else 0 for each in item.evidence)
        return max((index for index, own in enumerate(read) if 0 < own <= line), default=0)

    return [(rank, Draft(item, 1, latest_turn(item), so_far.next_turn)) for rank, item in enumerate(so_far.items)]


def _read_windows(
    turns: Sequence[Turn], windows: list[Window], model: Model, result: Extraction, parts_before: int
) -> list[tuple[int, Draft]]:
    """The items that the transcript bears out, each with its rank in its window. What goes wrong is noted in `result`."""
    finder = QuoteFinder(turns)
    ranked: list[tuple[int, Draft]] = []
    pending: list[Request] = []
    dropped = 0
    for number, window in enumerate(windows, 1):
        is_last = number == len(windows)
        try:
            answer = parse(model.answer(request_for(window)), Answer)
        except PendingError as waiting:
            pending += waiting.requests
            continue
        except ModelError as error:
            stop = isinstance(error, ModelUnavailableError)
            parts = f"parts {number} to {len(windows)}" if stop and not is_last else f"part {number}"
            where = f", {parts} of {len(windows)} (from line {turns[window.first].line})" if len(windows) > 1 else ""
            result.problems.append(f"{model.spec}{where}: {error}")
            if stop:
                break
            continue
        result.reading = joined(result.reading, to_reading(answer, finder))
        for rank, finding in enumerate(answer.items):
            if item := to_item(finding, finder, window.text):
                turn = min(max(window.first, *(quote.turn for quote in finding.quotes)), window.last)
                ranked.append((rank, Draft(item, parts_before + number, turn, None if is_last else window.last + 1)))
            else:
                dropped += 1
    if pending:
        raise PendingError(*pending)
    if dropped:
        note = f"{model.spec}: {dropped} of {dropped + len(ranked)} items had no quote in the transcript"
        if ranked:
            result.doubts.append(note)
        else:  # an answer that is all invention must not pass for "nothing to recover"
            result.problems.append(f"{note}. Try a stronger model.")
    return ranked


def _most_important_first(ranked: list[tuple[int, Draft]]) -> list[Draft]:
    """Core before minor, then in the model's order, then the later window first. A repeated statement counts once."""
    drafts: dict[str, Draft] = {}
    for _, draft in sorted(ranked, key=lambda entry: (-entry[1].item.score, entry[0], -entry[1].part)):
        drafts.setdefault(draft.item.statement.casefold(), draft)
    return list(drafts.values())
