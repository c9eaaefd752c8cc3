"""Two rounds: ask about each window on its own, then reconcile the items and judge them against the workspace."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from extractors.grounding import QuoteFinder
from extractors.llm.answer import Answer, to_item
from extractors.llm.asking import build_request, parse
from extractors.llm.condense import condense
from extractors.llm.model import Model, ModelError, ModelUnavailableError, PendingError, Request
from extractors.llm.review import apply_review
from extractors.llm.review_request import Draft, Passage, Review, review_request
from extractors.llm.windows import WINDOW_CHARS, Window, split
from extractors.schema import Extraction, Item
from extractors.turns import Turn

Retrieve = Callable[[Item], Sequence[Passage]]


def request_for(window: Window) -> Request:
    """It names neither the window's number nor their count: a grown session repeats its earlier requests exactly."""
    user = f"<transcript>\n{window.text}\n</transcript>\n\nList the items that this transcript supports."
    return build_request("prompt.md", user, Answer)


def extract(
    turns: Sequence[Turn], model: Model, window_chars: int = WINDOW_CHARS, retrieve: Retrieve = lambda _: ()
) -> Extraction:
    """A model's failure is never raised: it is listed in `problems`, beside the items found so far.

    `retrieve` gives the workspace's passages for an item. Without a second round, items stay `unchecked`.
    Raises `PendingError` with all of a round's unanswered requests.
    """
    result = Extraction(extractor=model.spec)
    drafts = _read_windows(turns, split(condense(turns), window_chars), model, result)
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


def _read_windows(turns: Sequence[Turn], windows: list[Window], model: Model, result: Extraction) -> list[Draft]:
    """The items that the transcript bears out. What goes wrong is noted in `result`."""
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
        for rank, finding in enumerate(answer.items):
            if item := to_item(finding, finder, window.text):
                turn = min(max(window.first, *(quote.turn for quote in finding.quotes)), window.last)
                ranked.append((rank, Draft(item, number, turn, None if is_last else window.last + 1)))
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
    return _most_important_first(ranked)


def _most_important_first(ranked: list[tuple[int, Draft]]) -> list[Draft]:
    """Core before minor, then in the model's order, then the later window first. A repeated statement counts once."""
    drafts: dict[str, Draft] = {}
    for _, draft in sorted(ranked, key=lambda entry: (-entry[1].item.score, entry[0], -entry[1].part)):
        drafts.setdefault(draft.item.statement.casefold(), draft)
    return list(drafts.values())
