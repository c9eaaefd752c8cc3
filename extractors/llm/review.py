"""Apply the second round's answer. Whatever it omits or gets wrong leaves an item listed and at risk."""

from collections.abc import Sequence

from extractors.llm.answer import MAX_QUOTES, SCORES
from extractors.llm.review_request import Draft, Passage, Point, Review
from extractors.schema import Item, Rejected, WorkspaceCheck

RECORD_DOUBT = 0.1  # about the share of a model's "recorded" judgments that the labels dispute


def apply_review(review: Review, drafts: Sequence[Draft], passages: Sequence[Passage]) -> list[Item]:
    """The items that stand, most important first."""
    left = dict(enumerate(drafts, 1))
    # Those that stand are set aside first, so that two items cannot swallow each other.
    standing = [(point, left.pop(point.item)) for point in review.points if point.item in left]
    items = []
    for point, draft in standing:
        item = draft.item.model_copy(deep=True)
        item.score = SCORES[point.importance]
        item.workspace = _judgment(point, dict(enumerate(passages, 1)))
        latest = draft.turn
        for number in point.repeats:
            if repeat := left.pop(number, None):
                _absorb(item, repeat.item)
                latest = max(latest, repeat.turn)
        for number in point.overturns:
            if number in left and left[number].turn <= latest:
                _overturn(item, left.pop(number).item)
        items.append(item)
    for number, draft in left.items():
        if not (number in review.dropped and _may_drop(draft)):
            items.append(draft.item.model_copy(update={"workspace": WorkspaceCheck(status="absent")}))
    return sorted(items, key=lambda item: -item.score)


def _judgment(point: Point, passages: dict[int, Passage]) -> WorkspaceCheck:
    check = WorkspaceCheck(status="absent")
    if point.workspace != "absent" and point.passage != point.conflict and (cited := passages.get(point.passage)):
        check = WorkspaceCheck(status=point.workspace, where=cited.where, passage=cited.text)
        check.doubt = RECORD_DOUBT if point.workspace == "recorded" else 0.0
    if opposite := passages.get(point.conflict):
        check.conflict = opposite.where
    return check


def _absorb(item: Item, repeat: Item) -> None:
    quoted = {(evidence.file, evidence.line) for evidence in item.evidence}
    elsewhere = [evidence for evidence in repeat.evidence if (evidence.file, evidence.line) not in quoted]
    item.evidence = (item.evidence + elsewhere)[:MAX_QUOTES]
    item.why, item.tradeoff = item.why or repeat.why, item.tradeoff or repeat.tradeoff
    item.rejected, item.before = item.rejected or repeat.rejected, item.before or repeat.before
    item.files = list(dict.fromkeys(item.files + repeat.files))


def _overturn(item: Item, earlier: Item) -> None:
    if earlier.kind != "open_question":  # a question that was answered is no alternative
        item.rejected = [*item.rejected, Rejected(option=earlier.statement, why="reversed later in the session")]


def _may_drop(draft: Draft) -> bool:
    """The first round read more than the second does, so only turns that it never saw can undo a core item."""
    return draft.unseen_from is not None or (draft.part > 1 and draft.item.score < SCORES["core"])
