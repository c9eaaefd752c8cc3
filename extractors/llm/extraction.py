"""Ask a model about each window, and keep what the transcript bears out."""

from collections.abc import Sequence
from importlib.resources import files

from pydantic import ValidationError

from extractors.grounding import QuoteFinder
from extractors.llm.answer import Answer, to_item
from extractors.llm.condense import condense
from extractors.llm.model import Model, ModelError, ModelUnavailableError, Request, off_schema
from extractors.llm.windows import WINDOW_CHARS, Window, split
from extractors.schema import Extraction, Item
from extractors.turns import Turn


def request_for(window: Window) -> Request:
    """It names neither the window's number nor their count: a grown session repeats its earlier requests exactly."""
    return Request(
        system=files("extractors.llm").joinpath("prompt.md").read_text(encoding="utf-8"),
        user=f"<transcript>\n{window.text}\n</transcript>\n\nList the items that this transcript supports.",
        schema=Answer.model_json_schema(),
    )


def extract(turns: Sequence[Turn], model: Model, window_chars: int = WINDOW_CHARS) -> Extraction:
    """A model's failure is never raised: it is listed in `problems`, beside the other windows' items."""
    result = Extraction(extractor=model.spec)
    finder = QuoteFinder(turns)
    windows = split(condense(turns), window_chars)
    ranked: list[tuple[int, int, Item]] = []
    dropped = 0
    for number, window in enumerate(windows, 1):
        try:
            answer = _ask(model, window)
        except ModelError as error:
            stop = isinstance(error, ModelUnavailableError)
            parts = f"parts {number} to {len(windows)}" if stop and number < len(windows) else f"part {number}"
            where = f", {parts} of {len(windows)} (from line {turns[window.first].line})" if len(windows) > 1 else ""
            result.problems.append(f"{model.spec}{where}: {error}")
            if stop:
                break
            continue
        for rank, finding in enumerate(answer.items):
            if item := to_item(finding, finder, window.text):
                ranked.append((rank, number, item))
            else:
                dropped += 1

    result.items = _most_important_first(ranked)
    if dropped:
        note = f"{model.spec}: {dropped} of {dropped + len(ranked)} items had no quote in the transcript"
        if ranked:
            result.doubts.append(note)
        else:  # an answer that is all invention must not pass for "nothing to recover"
            result.problems.append(f"{note}. Try a stronger model.")
    return result


def _ask(model: Model, window: Window) -> Answer:
    try:
        return Answer.model_validate_json(model.answer(request_for(window)))
    except ValidationError as error:
        raise off_schema() from error


def _most_important_first(ranked: list[tuple[int, int, Item]]) -> list[Item]:
    """Core before minor, then in the model's order, then the later window first. A repeated statement counts once."""
    items: dict[str, Item] = {}
    for _, _, item in sorted(ranked, key=lambda entry: (-entry[2].score, entry[0], -entry[1])):
        items.setdefault(item.statement.casefold(), item)
    return list(items.values())
